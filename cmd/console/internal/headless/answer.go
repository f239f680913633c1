package headless

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"termlings/lib/proto/acp"
	"termlings/lib/sys/diag"
)

// ask runs the turn. With a schema, an answer that does not fit is sent back.
func ask(ctx context.Context, client *acp.Client, session string, prompt []acp.Content, out *report) (acp.PromptResponse, error) {
	const attempts = 3
	if out.schema != nil {
		prompt = append(prompt, acp.Text("\nWhen the work is done, your last message must be one JSON value and nothing else. It must fit this JSON Schema:\n"+out.schema.String()))
	}
	for attempt := 1; ; attempt++ {
		response, err := client.Prompt(ctx, session, prompt...)
		if err != nil {
			return response, err
		}
		out.endTurn(response)
		if out.schema == nil || response.StopReason != acp.StopEndTurn {
			return response, nil
		}
		misfit := out.takeStructured()
		if misfit == nil {
			return response, nil
		} else if attempt == attempts {
			return response, fmt.Errorf("after %d attempts, the answer does not fit the schema: %w", attempts, misfit)
		}
		diag.Notef("asking again, as the answer does not fit the schema: %v", misfit)
		prompt = []acp.Content{acp.Text(fmt.Sprintf("That does not fit the schema: %v. Answer again, with only the JSON.", misfit))}
	}
}

func (r *report) endTurn(response acp.PromptResponse) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.endMessage()
	r.result.StopReason = response.StopReason
	used, before := response.Meta.Usage, r.result.Usage
	if used == nil {
		return
	}
	if before != nil {
		used.Requests += before.Requests
		used.Input += before.Input
		used.Output += before.Output
		used.Cached += before.Cached
		used.Reasoning += before.Reasoning
		used.CacheWrite += before.CacheWrite
		if used.Cost != nil && before.Cost != nil {
			*used.Cost += *before.Cost
		} else {
			used.Cost = nil
		}
	}
	r.result.Usage = used
}

// takeStructured makes the last message the structured answer, if it fits.
func (r *report) takeStructured() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	answer := strings.TrimSpace(r.result.Output)
	if opening, rest, _ := strings.Cut(answer, "\n"); strings.HasPrefix(opening, "```") { // models can hardly help it
		answer = strings.TrimSuffix(rest, "```")
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(answer)); err != nil {
		return fmt.Errorf("it is not JSON (%w)", err)
	}
	if err := r.schema.Check(compact.Bytes()); err != nil {
		return err
	}
	r.result.Structured = compact.Bytes()
	return nil
}
