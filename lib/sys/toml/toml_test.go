package toml

import (
	"slices"
	"strings"
	"testing"
)

const sample = "\ufeff" + `model = "a\tb" # comment = "no"
list = [ 1, 'two', # more
  { deep = true }, ]
when = 1979-05-27 07:32:00
text = """
[not.a.table]
key = "x""""
[ servers . "one.two" ]
headers = { "X-Key" = 'se\cret', other.part = "" }
[[rows]]
n = -1e3
`

func TestParse(t *testing.T) {
	values, err := Parse("sample", strings.ReplaceAll(sample, "\n", "\r\n"))
	var got []string
	for _, v := range values {
		got = append(got, v.Key+"="+strings.ReplaceAll(v.Text, "\r\n", "|"))
	}
	wanted := []string{"model=a\tb", "list=1", "list=two", "list.deep=true", "when=1979-05-27 07:32:00", `text=|[not.a.table]|key = "x"`,
		`servers.one.two.headers.X-Key=se\cret`, "servers.one.two.headers.other.part=", "rows.n=-1e3"}
	if err != nil || !slices.Equal(got, wanted) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestDamageNamesItsLine(t *testing.T) {
	for _, damaged := range []string{`key = "open`, "key", "key =", "[table", "key = [1", "= 1"} {
		if _, err := Parse("f", "a = 1\n"+damaged); err == nil || !strings.HasPrefix(err.Error(), "f:2") {
			t.Errorf("%q: %v", damaged, err)
		}
	}
}

// FuzzParse holds that a value can be replaced where it is said to be.
func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, content string) {
		values, _ := Parse("f", content)
		for i, v := range values {
			again, err := Parse("f", content[:v.Start]+` "x" `+content[v.End:])
			if err != nil || len(again) != len(values) || again[i].Text != "x" {
				t.Fatalf("replacing %v gives %v, %v", v, again, err)
			}
		}
	})
}
