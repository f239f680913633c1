package loop

import (
	"fmt"
	"hash/fnv"

	"termlings/lib/model/conversation"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
)

// A loop is the same cycle of up to longestCycle steps, again and again. The model
// is warned after loopRounds of it, or pollingRounds if it sleeps in between, and
// the turn fails after twice as many.
const loopRounds, pollingRounds, longestCycle = 3, 30, 3

// guardLoop acts on the latest step, which completed that many rounds.
func (r *run) guardLoop(rounds int) error {
	if rounds <= 1 {
		r.polling = false
	}
	r.polling = r.polling || r.slept.Load()
	patience := loopRounds
	if r.polling {
		patience = pollingRounds
	}
	warn := rounds >= patience && !r.warned
	r.warned = rounds >= patience
	switch {
	case warn:
		note := conversation.UserText(fmt.Sprintf("<runtime>You have made the same calls with the same results %d times. "+
			"Change your approach, or tell the user what is in the way. If you are waiting for something, sleep between looks. More of the same will end the turn.</runtime>", rounds))
		return r.Record(sessionlog.Event{Kind: sessionlog.KindNote, Message: &note})
	case rounds >= 2*patience:
		return diag.Hint(fmt.Errorf("stopped a loop: the model made the same calls with the same results %d times over", rounds), "tell it what to try instead")
	}
	return nil
}

// repeats holds a digest of each step of a turn. What the model says between
// calls is left out, since it can vary while nothing moves.
type repeats []uint64

// add takes a step, and returns how many times in a row the latest steps have come.
func (r *repeats) add(calls []conversation.ToolCall, results []conversation.ToolResult) (rounds int) {
	if len(calls) == 0 {
		return 0
	}
	digest := fnv.New64a()
	for i, call := range calls {
		arguments := []byte(call.Arguments)
		if members := (jsonx.Object{}); jsonx.Unmarshal(arguments, &members) == nil {
			arguments, _ = jsonx.Marshal(members) // without its spacing
		}
		fmt.Fprintf(digest, "%q %q %q\n", call.Name, arguments, results[i].Text)
		for _, image := range results[i].Images {
			digest.Write(image.Data)
		}
	}
	*r = append(*r, digest.Sum64())
	steps := *r
	for cycle := 1; cycle <= longestCycle; cycle++ {
		length := cycle
		for length < len(steps) && steps[len(steps)-1-length] == steps[len(steps)-1-length+cycle] {
			length++
		}
		rounds = max(rounds, length/cycle)
	}
	return rounds
}
