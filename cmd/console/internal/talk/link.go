package talk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"termlings/cmd/console/internal/transcript"
	"termlings/cmd/console/internal/widget"
	"termlings/lib/proto/acp"
	"termlings/lib/proto/jsonrpc"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
)

// grace is how long an agent may take over what we no longer wait for.
const grace = time.Second

// A link is a running agent and a session that it has open.
type link struct {
	*acp.Client
	id      string
	journal *journal
}

// explain adds what the user can do when the agent has ended.
func (l link) explain(err error) error {
	select {
	case <-l.Done():
		return diag.Hint(err, "your next request starts it again, in this session")
	default:
		return err
	}
}

// leave closes the session, or deletes it.
func (l link) leave(unused bool) {
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	if can := l.Agent.Capabilities.Session; unused && can.Delete != nil {
		l.Call(ctx, acp.MethodDelete, acp.SessionRef{SessionID: l.id}, nil)
	} else if can.Close != nil {
		l.Call(ctx, acp.MethodClose, acp.SessionRef{SessionID: l.id}, nil)
	}
}

// ensure starts the agent and opens the session, unless that has been done.
func (t *Talk) ensure(ctx context.Context) (l link, err error) {
	defer func() { l.journal = t.journal }()
	var open bool
	if l.Client, err = t.agent(ctx); err != nil {
		return l, err
	}
	t.on(func() { l.id, open = t.Session.ID, t.open })
	switch can := l.Agent.Capabilities; {
	case open:
		return l, nil
	case l.id == "":
		return t.openFirst(ctx, l.Client)
	case !can.Load && can.Session.Resume == nil:
		t.note(transcript.Warning, "This agent cannot continue a session, so it remembers nothing of the above.")
		l.id = ""
	}
	return t.enter(ctx, l.Client, destination{id: l.id, sameScreen: true})
}

// agent returns the running agent, which it starts if there is none.
func (t *Talk) agent(ctx context.Context) (client *acp.Client, err error) {
	if !t.on(func() { t.noticeEnd(); client = t.client }) {
		return nil, context.Canceled
	} else if client != nil {
		return client, nil
	}
	handlers := acp.Handlers{Permission: t.approve, Detailed: true, Update: func(n acp.Notification) {
		if update := n.Decode(); update != nil {
			t.journal.see(update)
			t.loop.Post(func() { t.receive(n.SessionID, update) })
		}
	}}
	if !t.Foreign { // others chatter there, and only their last words are wanted
		handlers.Log = func(line string) {
			t.loop.Post(func() {
				t.Session.Log.Add(transcript.Warning, strings.TrimPrefix(strings.TrimPrefix(line, "termlings acp: "), "warning: "))
			})
		}
	}
	if client, err = t.Start(ctx, t.Dir, handlers); err != nil {
		return nil, err
	} else if !t.on(func() { t.client = client }) {
		client.Close()
		return nil, context.Canceled
	}
	t.loop.Go(func() {
		<-client.Done()
		err := link{Client: client}.explain(client.Failure())
		t.on(func() {
			if t.client == client && t.Job == nil { // a job reports it as its own failure
				t.Session.Log.Fail(err)
			}
			t.noticeEnd()
		})
	})
	return client, nil
}

func (t *Talk) noticeEnd() {
	if t.client != nil {
		select {
		case <-t.client.Done():
			t.client, t.open = nil, false
			clear(t.tasks)
			clear(t.left)
		default:
		}
	}
}

func (t *Talk) openFirst(ctx context.Context, client *acp.Client) (link, error) {
	to := destination{name: t.Options.Session, sameScreen: true, replay: true}
	if t.Foreign {
		to.id, to.name = to.name, ""
	}
	if t.Continue {
		latest, err := client.Latest(ctx, t.Dir)
		if err != nil {
			return link{}, err
		} else if latest == "" {
			t.note(transcript.Note, "This folder has no session to continue, so this is a new one.")
		}
		to.id = latest
	}
	if t.SessionFile == "" {
		return t.enter(ctx, client, to)
	}
	stored, err := disk.Settings.ReadText(t.SessionFile)
	if errors.Is(err, fs.ErrNotExist) || err == nil && strings.TrimSpace(stored) == "" {
		return t.enter(ctx, client, to)
	} else if err != nil {
		return link{}, err
	}
	to.id = strings.TrimSpace(stored)
	to.name = ""
	l, err := t.enter(ctx, client, to)
	if err == nil {
		return l, nil
	}
	err = fmt.Errorf("cannot continue the session %s: %w", to.id, err)
	if t.Teammate {
		return l, diag.Hint(err, "'termlings spawn --new' begins a new one")
	}
	return l, diag.Hint(err, "for a new one, remove %s", t.SessionFile)
}

// A destination is a session to go to: a new one, unless it has an id or a name.
type destination struct {
	id, name   string
	replay     bool // show what was said in it
	sameScreen bool // go on below what is shown
}

// enter opens a session, and only then leaves the current one.
func (t *Talk) enter(ctx context.Context, client *acp.Client, to destination) (link, error) {
	request := acp.SessionRequest{SessionID: to.id, Dir: t.Dir, Meta: acp.Meta{Session: to.name}}
	if t.Instructions != "" && client.Agent.Capabilities.Session.SystemPrompt != nil {
		request.SystemPrompt = &acp.SystemPrompt{Mode: "append", Content: []acp.Content{acp.Text(t.Instructions)}}
	}
	response, err := t.request(ctx, client, request, to.replay)
	if err == nil && response.Meta.Resumed {
		request.SessionID, request.Meta = response.SessionID, acp.Meta{}
		_, err = t.request(ctx, client, request, true)
	}
	l, isNew := link{Client: client, id: cmp.Or(request.SessionID, response.SessionID)}, request.SessionID == ""
	if err != nil {
		return l, err
	}
	var old link
	var oldUnused bool
	if !t.on(func() {
		oldUnused = t.Session.unused
		if t.open && t.Session.ID != l.id {
			old = link{Client: client, id: t.Session.ID}
		}
		before := t.Session
		delete(t.left, l.id)
		t.adopt(l.id, to, response)
		t.Session.instructed = t.Instructions == "" || request.SystemPrompt != nil
		t.Session.unused = isNew || oldUnused && old.Client == nil
		if !t.Session.unused {
			t.remember(l.id)
		} else {
			t.remember("")
		}
		if old.Client != nil && t.keepOpen(old.id, before) {
			old = link{}
		}
	}) {
		l.leave(isNew)
		return l, context.Canceled
	}
	if old.Client != nil {
		old.leave(oldUnused)
	}
	t.lookAtSandbox(ctx, l)
	return l, nil
}

// request outlasts ctx a little, so that a session which the agent has made is
// known and can be deleted.
func (t *Talk) request(ctx context.Context, client *acp.Client, request acp.SessionRequest, replay bool) (response acp.SessionResponse, err error) {
	method, can := acp.MethodResume, client.Agent.Capabilities
	switch {
	case request.SessionID == "":
		method = acp.MethodNew
	case can.Load && (replay || can.Session.Resume == nil):
		method = acp.MethodLoad
	case can.Session.Resume == nil:
		return response, errors.New("this agent cannot continue a session")
	}
	patient, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })()
	err = client.Call(patient, method, request, &response)
	if jsonrpc.CodeOf(err) == acp.CodeAuthRequired && len(client.Agent.AuthMethods) > 0 && !t.Teammate {
		if err = t.signIn(ctx, client); err == nil {
			err = client.Call(patient, method, request, &response)
		}
	}
	return response, err
}

func (t *Talk) signIn(ctx context.Context, client *acp.Client) error {
	question := Question{Title: "The agent needs you to sign in"}
	for _, method := range client.Agent.AuthMethods {
		question.Choices = append(question.Choices, widget.Choice{Value: method.ID, Label: method.Name, Detail: method.Description})
	}
	method, err := t.ask(ctx, question)
	if err != nil {
		return err
	}
	return client.Call(ctx, acp.MethodAuthenticate, acp.AuthenticateRequest{MethodID: method}, nil)
}

func (t *Talk) adopt(id string, to destination, response acp.SessionResponse) {
	if !to.sameScreen {
		commands := t.Session.Commands // until the agent sends them again
		t.Session = t.newSession()
		t.Session.Commands = commands
	}
	s, early := t.Session, t.early[id]
	s.ID = id
	s.settings = response.Options
	s.modes = response.Modes
	t.journal.useModel(s.Setting(Model).Current)
	t.open = true
	delete(t.early, id)
	t.replay(id, early, to.replay || to.id == "")
	s.Log.EndTurn(false)
	clear(t.early)
}

// replay takes what came before the session was open, and that of its children.
func (t *Talk) replay(id string, updates []acp.Update, messages bool) {
	for _, update := range updates {
		switch update := update.(type) {
		case acp.CommandsUpdate, acp.UsageUpdate, acp.PlanUpdate, acp.Notice:
			t.receive(id, update)
		case acp.SubagentUpdate:
			if messages {
				own := t.early[update.SessionID]
				t.receive(id, update)
				delete(t.early, update.SessionID)
				t.replay(update.SessionID, own, true)
			}
		default:
			if messages {
				t.receive(id, update)
			}
		}
	}
}

// remember names the session for the next run. With no id, that starts a new one.
func (t *Talk) remember(id string) {
	if !t.canContinue() {
		id = ""
	}
	if stored, _ := disk.Settings.ReadText(t.SessionFile); t.SessionFile == "" || strings.TrimSpace(stored) == id {
		return
	}
	err := os.MkdirAll(filepath.Dir(t.SessionFile), 0o700)
	if err = cmp.Or(err, disk.Write(t.SessionFile, []byte(id+"\n"), disk.Durable)); err != nil {
		t.Session.Log.Fail(err)
	}
}

func (t *Talk) lookAtSandbox(ctx context.Context, l link) {
	var answer acp.SandboxResponse
	if !t.Foreign && l.Call(ctx, acp.MethodSandbox, acp.SessionRef{SessionID: l.id}, &answer) == nil {
		t.on(func() { t.Session.Sandbox = answer.Type })
	}
}
