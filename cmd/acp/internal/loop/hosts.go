package loop

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"termlings/cmd/acp/internal/advice"
	"termlings/cmd/acp/internal/policy"
	"termlings/cmd/acp/internal/tools"
	"termlings/lib/sys/sandbox"
)

// followRefusals asks the user about the hosts that a call was refused. A page is then
// fetched again. A command is not run again, as it may have done part of its work: the
// model is told that it can be. The call keeps its result if the user ends the turn,
// which the error then says.
func (r *run) followRefusals(ctx context.Context, call Call, p prepared, result tools.Result) (tools.Result, error) {
	const mostFetches = 5 // each redirect can lead to another host
	for fetches := 1; ctx.Err() == nil; fetches++ {
		var notes []string
		allowed := false
		for _, entry := range policy.Askable(result.Refused) {
			// The sandbox names its own flag, which means something else to the console.
			result.Text = strings.ReplaceAll(result.Text, sandbox.ConnectHint(entry), "allow it with --connect-to "+entry)
			switch err := r.gate.AllowHost(ctx, entry, r.askAbout(call)); {
			case errors.Is(err, context.Canceled):
				return result, context.Canceled
			case err != nil:
				notes = append(notes, fmt.Sprintf("reaching %s: %v", entry, err))
			default:
				allowed = true
				notes = append(notes, advice.Allowed+" "+entry+advice.Again)
			}
		}
		if !allowed || !p.action.Fetches || fetches == mostFetches {
			for _, note := range notes { // advice counts only at the end
				result.Text = strings.TrimSuffix(advice.Strip(result.Text), "\n") + "\n[" + note + "]"
			}
			break
		}
		again, err := r.perform(ctx, call, p)
		if err != nil {
			again = tools.Result{Text: err.Error(), Failed: true}
		}
		result = again
	}
	return result, nil
}
