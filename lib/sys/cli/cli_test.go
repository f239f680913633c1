package cli

import (
	"bufio"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

type sampleInput struct {
	Ref     string            `cli:"fromRef,arg,required"`
	Text    string            `cli:"text,rest,text" json:",omitempty"`
	Limit   int               `cli:"limit" default:"25" min:"1"`
	Kind    *string           `cli:"kind" choices:"low,high" json:",omitempty"`
	Tags    []string          `cli:"tags,commas" json:",omitempty"`
	Sizes   []string          `cli:"sizes,commas" choices:"s,m" json:",omitempty"`
	Fields  map[string]string `cli:"fields" alias:"field" json:",omitempty"`
	Value   json.RawMessage   `cli:"value" json:",omitempty"`
	Share   float64           `cli:"share" json:",omitempty"`
	Wait    bool              `cli:"wait" json:",omitempty"`
	Timeout time.Duration     `cli:"timeout" json:",omitempty"`
}

type execInput struct {
	Strict  bool     `cli:"strict"`
	Command []string `cli:"command,tail"`
}

func echo[In any](c *Call, in In) error {
	c.JSON = true
	return c.Stream(in, nil)
}

func runSample(t *testing.T, line string) (string, error) {
	t.Helper()
	tool := Tool{Name: "sample", Default: "list", Actions: []Action{
		{Name: "list", Summary: "list them", Run: Do(echo[None])},
		{Name: "step.done", Summary: "tick one", Run: Do(echo[sampleInput])},
		{Name: "tabs", Aliases: []string{"tabs.list"}, Summary: "list the tabs", Run: Do(echo[None])},
		{Name: "tabs.close", Aliases: []string{"tabs.shut"}, Summary: "close one", Run: Do(echo[None])},
		{Name: "exec", Summary: "run one", Run: Do(echo[execInput])},
	}}
	args, err := text.Fields(line)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	c := &Call{out: bufio.NewWriter(&out)}
	err = tool.run(c, args)
	c.Flush()
	return strings.TrimSpace(out.String()), err
}

func TestEveryFormFillsTheSameInput(t *testing.T) {
	for line, want := range map[string]string{
		``:                                      `{}`,
		`step done a`:                           `{"Ref":"a","Limit":25}`,
		`--limit 3 step -wait done a two words`: `{"Ref":"a","Text":"two words","Limit":3,"Wait":true}`,
		`step done --from_ref=a -- --force -h`:  `{"Ref":"a","Text":"--force -h","Limit":25}`,
		`step done a -5 '- item' '--x is bad'`:  `{"Ref":"a","Text":"-5 - item --x is bad","Limit":25}`,
		`step done a --kind HIGH --tags 'x, y' --tags z --field k=v=w --value hi --timeout 1.5`:                     `{"Ref":"a","Limit":25,"Kind":"high","Tags":["x","y","z"],"Fields":{"k":"v=w"},"Value":"hi","Timeout":1500000000}`,
		`--params '{"fromRef":" a ","limit":"4","tags":["x"],"fields":{"n":1},"kind":null,"value":null}' step done`: `{"Ref":"a","Limit":4,"Tags":["x"],"Fields":{"n":"1"},"Value":null}`,
		`step done a --sizes 'S, m,'`: `{"Ref":"a","Limit":25,"Sizes":["s","m"]}`,
		`step done a --share .5`:      `{"Ref":"a","Limit":25,"Share":0.5}`,
		`step done a -n 3`:            `{"Ref":"a","Limit":3}`,
		`exec --strict ls --help -l`:  `{"Strict":true,"Command":["ls","--help","-l"]}`,
		`exec -- ' a' ''`:             `{"Strict":false,"Command":[" a",""]}`,
	} {
		if got, err := runSample(t, line); err != nil || got != want {
			t.Errorf("%s\n got %s, %v\nwant %s", line, got, err, want)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		`lsit`:                               `no action named "lsit"`,
		`list extra`:                         `unexpected word "extra"`,
		`step done`:                          `FROM-REF is missing`,
		`step done ' '`:                      `FROM-REF is missing`,
		`step done a --force`:                `unknown flag --force`,
		`step done a --limit 0`:              `--limit must be at least 1`,
		`step done a --limit --wait`:         `--limit needs a value`,
		`step done a --share 1,5`:            `--share must be a number such as 12 or 0.5, not "1,5"`,
		`step done a --share nan`:            `must be a number`,
		`step done a --kind mid`:             `must be one of low, high`,
		`step done a --sizes s,xl`:           `must be one of s, m, not "xl"`,
		`step done a --timeout soon`:         `length of time`,
		`step done a --params '{"limt":1}'`:  `no key named "limt"`,
		`step done a --params '[]'`:          `expected an object`,
		`step done a --params null`:          `must be a JSON object`,
		`step done a --params '{"text":{}}'`: `"text" must be a string`,
		`schema step undo`:                   `no step action named "undo"`,
	} {
		if out, err := runSample(t, line); err == nil || !strings.Contains(err.Error(), want) || out != "" {
			t.Errorf("%s: got %q, %v; want %s", line, out, err, want)
		}
	}
}

func TestAnUnknownWordAfterAGroupNamesItsActions(t *testing.T) {
	for line, want := range map[string]string{
		`tabs bogus x`: `the actions of tabs are: list, close`,
		`tabs clsoe`:   `did you mean "close"?`,
		`step bogus x`: `the actions of step are: done`,
		`step`:         `the actions of step are: done`,
	} {
		if _, err := runSample(t, line); diag.HintOf(err) != want {
			t.Errorf("%s: got %v, with the hint %q; want %s", line, err, diag.HintOf(err), want)
		}
	}
}

func TestHelpNeverRunsTheAction(t *testing.T) {
	out, err := runSample(t, `step done a --bogus --help`)
	if err != nil || !strings.HasPrefix(out, "Usage: termlings sample step done [flags] FROM-REF [TEXT...]") {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestASummaryInAnyScriptBecomesASentence(t *testing.T) {
	for summary, want := range map[string]string{"list them": "List them.", "écrire": "Écrire.", "список.": "Список.", "一覧。": "一覧。"} {
		if got := sentence(summary); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestHelpAsJSONIsTheSchema(t *testing.T) {
	for line, same := range map[string]string{
		`help --json`:             `schema`,
		`--json --help`:           `schema`,
		`help step done --json`:   `schema step done`,
		`step done --help --json`: `schema step done`,
	} {
		want, _ := runSample(t, same)
		if got, err := runSample(t, line); err != nil || got != want {
			t.Errorf("%s: got %q, %v", line, got, err)
		}
	}
}

func TestSchemaListsActionsByName(t *testing.T) {
	out, err := runSample(t, `schema`)
	var s Schema
	if err != nil || json.Unmarshal([]byte(out), &s) != nil || len(s.Actions) != 5 {
		t.Fatalf("got %q, %v", out, err)
	}
	if third := s.Actions[2]; strings.Join(third.Invoke, " ") != "sample step done" || third.Who != "operator" || third.Inputs[0].Flag != "--from-ref" {
		t.Errorf("got %+v", third)
	}
}

func TestOutputIsAlignedAndHarmless(t *testing.T) {
	var out strings.Builder
	c := &Call{out: bufio.NewWriter(&out)}
	c.Table([]string{"NAME", "N"}, [][]any{{"設計担当", 5}, {Bold("a\x1b[2J\nb"), 120}})
	c.Printf("%s %v\n", "\x1b]0;x\a", []string{"\x9b"})
	c.Flush()
	if want := "NAME        N\n設計担当    5\na␛[2J b   120\n␛]0;x␇ [\ufffd]\n"; out.String() != want {
		t.Errorf("got\n%swant\n%s", out.String(), want)
	}
}
