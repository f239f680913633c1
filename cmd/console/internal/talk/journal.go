package talk

import (
	"context"
	"strings"
	"sync"
	"time"

	"termlings/lib/model/prices"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/disk"
	"termlings/lib/team/runtimes"
)

// A journal notes the turns of a teammate that is not our own agent, so that its launcher knows
// which mail it has, what it answered and what that used. A nil journal notes nothing.
type journal struct {
	path string
	fail func(error)

	mu     sync.Mutex
	inTurn bool
	// prompt is noted once the agent shows that it has taken it up. Some forget one whose
	// first request fails.
	prompt string
	words  strings.Builder
	model  string
}

// Send is that of the client, with the turn noted.
func (l link) Send(request acp.PromptRequest) func(context.Context) (acp.PromptResponse, error) {
	j := l.journal
	if j == nil {
		return l.Client.Send(request)
	}
	j.begin(request.Prompt[len(request.Prompt)-1].Text)
	wait := l.Client.Send(request)
	return func(ctx context.Context) (acp.PromptResponse, error) {
		response, err := wait(ctx)
		j.end(response, err)
		return response, err
	}
}

func (j *journal) begin(prompt string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.inTurn = true
	j.prompt = prompt
	j.words.Reset()
}

func (j *journal) see(update acp.Update) {
	if j == nil {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.inTurn {
		return
	}
	switch update := update.(type) {
	case acp.AgentChunk:
		j.notePrompt()
		j.words.WriteString(update.Content.Text)
	case acp.ToolCall:
		j.notePrompt()
		j.words.Reset()
	}
}

// useModel names the model for the turns that follow.
func (j *journal) useModel(setting string) {
	if j == nil {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.model = setting[strings.Index(setting, "/")+1:]
}

func (j *journal) end(response acp.PromptResponse, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.inTurn = false
	if err != nil {
		j.write(runtimes.JournalEntry{Error: err.Error()})
		return
	}
	last := runtimes.JournalEntry{Model: j.model}
	if response.StopReason != acp.StopCancelled {
		j.notePrompt()
		last.Said = j.words.String() + "\n"
	}
	if used := response.Meta.Usage; used != nil {
		last.Tokens = prices.Tokens{Input: int64(used.Input - used.Cached - used.CacheWrite), Output: int64(used.Output),
			CacheRead: int64(used.Cached), CacheWrite: int64(used.CacheWrite)}
	}
	j.write(last)
}

func (j *journal) notePrompt() {
	if j.prompt != "" {
		j.write(runtimes.JournalEntry{Given: j.prompt})
		j.prompt = ""
	}
}

func (j *journal) write(entry runtimes.JournalEntry) {
	entry.Time = time.Now().UnixMilli()
	if err := disk.Append(j.path, entry); err != nil {
		j.fail(err)
	}
}
