package loop

import (
	"fmt"
	"hash/fnv"
	"slices"

	"termlings/lib/model/conversation"
	"termlings/lib/sys/jsonx"
)

// A loop is the same cycle of up to longestCycle steps, loopRounds times in a row.
const loopRounds, longestCycle = 3, 3

// repeats holds a digest of each step of a turn. What the model says between
// calls is left out, since it can vary while nothing moves.
type repeats []uint64

// add takes a step, and reports whether it completes a loop.
func (r *repeats) add(calls []conversation.ToolCall, results []conversation.ToolResult) bool {
	if len(calls) == 0 {
		return false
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
	for cycle := 1; cycle <= longestCycle && cycle*loopRounds <= len(*r); cycle++ {
		if recent := (*r)[len(*r)-cycle*loopRounds:]; slices.Equal(recent[cycle:], recent[:len(recent)-cycle]) {
			return true
		}
	}
	return false
}
