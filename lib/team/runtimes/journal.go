package runtimes

import (
	"fmt"
	"time"

	"termlings/lib/model/prices"
	"termlings/lib/sys/jsonx"
)

// A JournalEntry is one line of what the console notes of another program's ACP session.
// That journal is the transcript of every hosted agent.
type JournalEntry struct {
	Time int64 `json:"ts"`
	// Given is a prompt that the agent has taken up, and Said its words at the end of a turn.
	Given string `json:"given,omitempty"`
	Said  string `json:"said,omitempty"`
	Error string `json:"error,omitempty"`
	// Model and Tokens are what it has reported of a turn.
	Model  string        `json:"model,omitempty"`
	Tokens prices.Tokens `json:"tokens,omitzero"`
}

// JournalPath returns the place of the journal that goes with a console's session file.
func JournalPath(sessionFile string) string { return sessionFile + ".jsonl" }

func journals() transcriptFormat {
	find := func(run Run) (string, string) { return run.Conversation, JournalPath(run.Conversation) }
	decode := func(raw []byte) entry {
		var line JournalEntry
		jsonx.Unmarshal(raw, &line)
		e := entry{at: time.UnixMilli(line.Time), given: line.Given, said: line.Said}
		if line.Error != "" {
			e.failure = &Failure{Message: line.Error}
		}
		if line.Tokens.Total() > 0 {
			e.request = &Request{ID: fmt.Sprint(line.Time, line.Tokens.Total()), Model: line.Model, At: e.at, Tokens: line.Tokens}
		}
		return e
	}
	return transcriptFormat{find: find, decode: func() func([]byte) entry { return decode }}
}
