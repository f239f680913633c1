package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"termlings/lib/app/records"
)

// chatter returns notes that answer nothing, in the words of those that do.
func chatter(n int) (notes []memory) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices string) string {
		all := strings.Split(choices, ",")
		return all[random.IntN(len(all))]
	}
	for i := range n {
		notes = append(notes, memory{ID: fmt.Sprint("chatter-", i), Text: fmt.Sprintf("%s %s %s; %s.",
			pick("Call with a customer,Stand-up,Support ticket,Sales demo,Review,Mail from a user"),
			pick("about,on,covered,was mostly about"),
			pick("what the plan is for our private pilot,how the team uses the app,an export that was slow,the new API page,their account and who pays,a test of the next release,the table on the pricing page"),
			pick("we will reply when we know more,nothing to do for now,they want it this month,it took a long time,we should keep an eye on it,send them the notes"))})
	}
	return notes
}

func TestNineQuestionsInTenAreAnsweredInTheTopThree(t *testing.T) {
	data, err := os.ReadFile("testdata/questions.txt")
	if err != nil {
		t.Fatal(err)
	}
	var notes []memory
	var questions [][2]string // with the id of the answer
	for line := range strings.Lines(string(data)) {
		if question, isQuestion := strings.CutPrefix(line, "? "); isQuestion {
			questions = append(questions, [2]string{strings.TrimSpace(question), notes[len(notes)-1].ID})
		} else if parts := strings.Split(line, "|"); len(parts) == 3 && line[0] != '#' {
			notes = append(notes, memory{ID: fmt.Sprint(len(notes)), Title: parts[0], Tags: strings.Split(parts[1], ","), Text: parts[2]})
		}
	}
	notes = append(notes, chatter(320-len(notes))...)
	first, topThree := 0, 0
	for _, q := range questions {
		place := slices.IndexFunc(rank(notes, q[0]), func(h hit) bool { return h.ID == q[1] }) + 1
		if place == 1 {
			first++
		}
		if place >= 1 && place <= 3 {
			topThree++
		} else {
			t.Logf("place %d: %s", place, q[0])
		}
	}
	t.Logf("of %d questions, %d are answered first and %d in the top three", len(questions), first, topThree)
	if len(questions) < 50 || topThree*10 < len(questions)*9 {
		t.Fail()
	}
}

func TestFormsOfAWordAreOne(t *testing.T) {
	for _, forms := range []string{"retry retries retried retrying", "cancel cancelled cancels", "price prices pricing priced", "delete deletion deleting",
		"pay pays payment paying", "migrate migrations", "box boxes", "status statuses", "Über uber U\u0308ber", "ＡＰＩ api"} {
		if stems := records.Unique(words(forms), stem); len(stems) != 1 {
			t.Errorf("%s: %q", forms, stems)
		}
	}
	if hits := rank([]memory{{Text: "a private pilot"}}, "vat"); hits != nil {
		t.Error("vat is found within private")
	}
}

// A note is found by each of its words.
func FuzzSearch(f *testing.F) {
	f.Add("Zoë's API料金は100円です")
	f.Fuzz(func(t *testing.T, note string) {
		all := words(note)
		for _, word := range all[:min(len(all), 20)] {
			if !utf8.ValidString(word) || len(rank([]memory{{Text: note}}, word)) != 1 {
				t.Errorf("%q is not found by %q", note, word)
			}
		}
	})
}
