package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"termlings/cmd/acp/internal/loop"
	"termlings/lib/model/conversation"
	"termlings/lib/model/sessionlog"
)

const childInstructions = `
# Your role

Another agent has delegated a job to you, and its requests take the place of the user's. Nobody can answer questions. Your last message is all that it gets, so put the whole result there. Commands that you leave running end when you answer.
`

// delegate is a [tools.Delegate]. A child is judged by its parent's gate and
// spends the budget of its parent's turn, so it cannot have more of either.
func (a *Agent) delegate(ctx context.Context, id, request string, progress io.Writer) (sessionlog.State, string) {
	child, err := a.openChild(id, progress)
	if err != nil {
		return sessionlog.Failed, err.Error()
	}
	defer child.Log.Close()
	defer child.Tasks().Close()
	turn := a.current
	turn.System = turn.System + childInstructions
	turn.Tools = child.tools()
	turn.Tasks = child.Tasks()
	outcome, err := child.Run(ctx, loop.Request{Message: conversation.UserText(request)}, turn)
	switch history := child.History(); {
	case err != nil:
		return sessionlog.Failed, err.Error()
	case outcome.Stop == loop.Finished:
		return sessionlog.Completed, cmp.Or(strings.TrimSpace(history.Messages[len(history.Messages)-1].Text()), "(the child said nothing)")
	case history.State == sessionlog.Limited:
		return history.State, "the turn's budget, or the length of one reply, ran out"
	default:
		return history.State, "the child did not finish"
	}
}

func (a *Agent) openChild(id string, progress io.Writer) (*Agent, error) {
	stored, err := a.Log.Child(id)
	if err != nil {
		return nil, err
	}
	// The system prompt is the parent's, and tells of the mode in which that began.
	log, err := stored.Begin(a.setup.Dir, sessionlog.Settings{Mode: a.History().FirstMode})
	if errors.Is(err, fs.ErrExist) {
		log, err = stored.Open()
	}
	if err != nil {
		return nil, err
	}
	child := &Agent{Log: log, Gate: a.Gate, runtime: a.runtime, setup: a.setup, workspace: a.newWorkspace()}
	child.servers = servers{lsp: a.servers.lsp}
	child.offered = a.mcpTools()
	a.mu.Lock()
	child.model = a.model // which decides the tools that edit
	a.mu.Unlock()
	if child.Session, err = a.load(log, child.workspace, id+"-", narrator{a.setup.Child(id), progress}); err != nil {
		log.Close()
		return nil, err
	}
	return child, nil
}

// A narrator also writes down a child's steps, as its task's output.
type narrator struct {
	loop.User
	progress io.Writer
}

func (n narrator) Show(event loop.Event) {
	switch event := event.(type) {
	case loop.CallBegan:
		fmt.Fprintf(n.progress, "[%s]\n", event.View.Title)
	case loop.Logged:
		if m := event.Message; m != nil && len(m.Calls()) > 0 && m.Text() != "" {
			fmt.Fprintln(n.progress, m.Text())
		}
	}
	n.User.Show(event)
}
