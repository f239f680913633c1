package conversation

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
)

// Whatever lines of a log are lost, doubled or out of place, the request is valid.
func TestPairedMendsAnyDamage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var messages []Message
		kept := map[string]bool{}
		for step := range random.IntN(6) {
			reply, lost := Message{Role: RoleAssistant}, random.IntN(5) == 0
			var after []Message
			for n := range random.IntN(4) {
				id := fmt.Sprint(step, "-", n)
				reply.Parts = append(reply.Parts, Part{Call: &ToolCall{ID: id}})
				for range random.IntN(3) {
					after = append(after, Message{RoleTool, []Part{{Result: &ToolResult{CallID: id}}}})
					kept[id] = true
				}
			}
			after = append(after, UserText("more"))
			random.Shuffle(len(after), func(i, j int) { after[i], after[j] = after[j], after[i] })
			if !lost {
				messages = append(messages, reply)
			}
			messages = append(messages, after...)
		}
		paired := Paired(messages)
		for i := 0; i < len(paired); i++ {
			calls := paired[i].Calls()
			if paired[i].Role == RoleTool {
				t.Fatalf("a result of no call in %+v", paired)
			} else if len(calls) == 0 {
				continue
			}
			i++
			if len(paired[i].Parts) != len(calls) {
				t.Fatalf("%d results for %d calls", len(paired[i].Parts), len(calls))
			}
			for n, call := range calls {
				if result := paired[i].Parts[n].Result; result.CallID != call.ID || result.IsError == kept[call.ID] {
					t.Fatalf("call %s got %+v", call.ID, result)
				}
			}
		}
		if !reflect.DeepEqual(Paired(paired), paired) || Unanswered(paired) != nil {
			t.Fatalf("pairing is not final for %+v", paired)
		}
	}
}

func TestNewImage(t *testing.T) {
	if image, err := NewImage([]byte("RIFF....WEBPVP8 ")); image.MediaType != "image/webp" || err != nil {
		t.Errorf("got %q, %v", image.MediaType, err)
	}
	if _, err := NewImage([]byte("<svg/>")); err != ErrNotImage {
		t.Errorf("text gave %v", err)
	}
	if _, err := NewImage(append([]byte("GIF89a"), make([]byte, maxImage)...)); err == nil {
		t.Error("an oversized image was taken")
	}
}
