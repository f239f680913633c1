package plan

import (
	"fmt"
	"path/filepath"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/team/launcher"
	"termlings/lib/team/runtimes"
)

// Previous names the conversation before the current one.
const Previous = "previous"

// conversation returns the one to resume, or "". It never lets a lost conversation
// pass for a resumed one. It leaves that in last under its real name.
func (p *Plan) conversation(command []string, launch runtimes.Launch, last *launcher.Record, r Request) (string, error) {
	runtime, slug := p.Runtime(), p.Caller.Slug
	if r.Conversation != "" {
		return p.goBack(command, launch, *last, r.Conversation)
	}
	if !runtime.Known() {
		return "", nil
	}
	// A record without a route is from before the hosted agent was noted.
	isOtherProgram := last.Runtime != runtime.Name || last.Route != "" && last.ACP != p.Record.ACP
	if r.New || last.End != nil && last.End.Renew || isOtherProgram {
		if last.Conversation != "" && last.HadTurn {
			diag.Notef("%s starts a new conversation; 'termlings spawn %s --agent %[1]s --conversation %[3]s' goes back to the old one", slug, last.Runtime, Previous)
		}
		return "", nil
	}
	if last.Conversation == "" {
		return "", nil
	}
	id, err := runtime.Locate(command, launch, last.Conversation, last.StartedAt)
	switch {
	case err == nil:
		last.Conversation = id
	case !last.HadTurn && r.MustResume:
		diag.Notef("%s had not yet taken a turn, so it starts a new conversation", slug)
	case !last.HadTurn:
	case r.MustResume:
		return "", diag.Hint(fmt.Errorf("cannot resume %s: %w", slug, err), "for a new conversation: termlings spawn %s --respawn --new", slug)
	default:
		diag.Warnf("%s starts a new conversation, since its last cannot be resumed: %v", slug, err)
	}
	return id, nil
}

// goBack finds an earlier conversation, by its id or as [Previous].
func (p *Plan) goBack(command []string, launch runtimes.Launch, last launcher.Record, wanted string) (string, error) {
	var known []string
	for _, earlier := range last.Earlier {
		if earlier.Runtime != p.Runtime().Name {
			continue
		}
		if wanted == Previous || filepath.Base(earlier.ID) == wanted {
			return p.Runtime().Locate(command, launch, earlier.ID, earlier.StartedAt)
		}
		known = append(known, filepath.Base(earlier.ID))
	}
	if len(known) == 0 {
		return "", fmt.Errorf("it has no earlier conversation on %s", p.Record.Runtime)
	}
	return "", diag.Unknown("conversation", wanted, known, "its earlier ones, the newest first, are: "+strings.Join(known, ", "))
}
