// Package trust keeps a workspace from running anything that its operator has not
// accepted. It draws a set of capabilities from the workspace's files, and compares
// it with a record outside the project. termlings-trust(1) has the rules.
package trust

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// ErrUntrusted is wrapped by the error for a workspace that waits for the operator's yes.
var ErrUntrusted = errors.New("not trusted")

// Waived reports whether the environment trusts every workspace, as in CI. A tool
// that serves an agent's call has its launcher's environment, and never the agent's.
func Waived() bool { return os.Getenv(workspace.TrustVariable) == "1" }

// A Status says how far a workspace is trusted.
type Status struct {
	Workspace workspace.Dir `json:"workspace"`
	// Trusted is whether it may run as it is, and Known whether it once could.
	Trusted bool `json:"trusted"`
	Known   bool `json:"known"`
	// Capabilities are all that it has now.
	Capabilities []Capability `json:"capabilities"`
	// Pending are the grants that it has gained and the restrictions that it has lost.
	Pending []Capability `json:"pending"`
	// Tracked are its private parts that git tracks.
	Tracked []string `json:"tracked"`

	unreadable error
}

// Inspect compares ws with its record, whatever [Waived] says. It brings the record
// up to date with narrowings and with edits by hand.
func Inspect(ws workspace.Dir) (Status, error) {
	s, err := inspectWithoutApps(ws)
	r, _, _ := load(ws)
	ofApps, _ := survey(appFiles(ws), nil)
	s.Capabilities = append(s.Capabilities, ofApps...)
	s.Pending = append(s.Pending, widenings(r.Capabilities.only(r.isOfApp), ofApps)...)
	s.Trusted = s.Trusted && len(s.Pending) == 0
	return s, err
}

// inspectWithoutApps is all that starting the team needs.
func inspectWithoutApps(ws workspace.Dir) (Status, error) {
	s := Status{Workspace: ws, Tracked: ws.Tracked()}
	r, known, err := load(ws)
	if err != nil {
		return s, err
	}
	s.Known = known
	s.Capabilities, s.unreadable = survey(findFiles(ws, s.Tracked), r.Capabilities)
	if !known {
		s.Pending = widenings(nil, s.Capabilities)
		return s, nil
	}
	s.Pending, err = r.settle(s.Capabilities, func(c Capability) bool { return !r.isOfApp(c) })
	s.Trusted = len(s.Pending) == 0
	return s, err
}

// settle stores what needs no question, and returns the widenings that do. It looks
// only at the capabilities that are in scope.
func (r record) settle(now set, inScope func(Capability) bool) (pending set, err error) {
	now = now.only(inScope)
	trusted := r.Capabilities.only(inScope)
	widened := widenings(trusted, now)
	accepted := widened.only(func(c Capability) bool { return c.Restricts && c.Agent != "" && !hasAgent(r.Workspace, c.Agent) })
	accepted = append(accepted, byHand(r.Workspace, widened)...)
	isAccepted := accepted.index()
	pending = widened.only(func(c Capability) bool { return !isAccepted[c] })
	if maps.Equal(follow(trusted, now, accepted).index(), trusted.index()) {
		return pending, nil
	}
	return pending, amend(r, func(stored set) set {
		others := stored.only(func(c Capability) bool { return !inScope(c) })
		return append(others, follow(stored.only(inScope), now, accepted)...)
	})
}

func hasAgent(ws workspace.Dir, slug string) bool {
	slugs, err := roster.Slugs(ws, roster.Agent)
	return err != nil || slices.ContainsFunc(slugs, func(known string) bool { return strings.EqualFold(known, strings.TrimSpace(slug)) })
}

// Require returns an error unless ws may start things. It asks nothing.
func Require(ws workspace.Dir) error {
	if Waived() {
		return ws.CheckUntracked(workspace.Store)
	}
	s, err := inspectWithoutApps(ws)
	return cmp.Or(err, s.Err())
}

const nextStep = "the operator sees what it would run, and accepts that, with 'termlings trust'"

// Err returns why the workspace may start nothing, or nil. Agents read it too, so it
// names files and quotes none.
func (s Status) Err() error {
	switch {
	case slices.Contains(s.Tracked, workspace.Store):
		return s.Workspace.TrackedError(workspace.Store)
	case s.Trusted:
		return nil
	case !s.Known:
		return diag.Hint(fmt.Errorf("the workspace %s is %w, so it starts nothing", s.Workspace, ErrUntrusted), nextStep)
	}
	var files []string
	for _, c := range s.Pending {
		files = append(files, c.File)
	}
	slices.Sort(files)
	return diag.Hint(fmt.Errorf("a change to %s widens what the workspace runs or grants, and is %w yet", text.Some(slices.Compact(files), 5), ErrUntrusted), nextStep)
}

// Acceptable returns why the operator cannot be shown all that there is to accept,
// or nil. Mending a damaged file by hand would otherwise vouch for it unseen.
func (s Status) Acceptable() error {
	if slices.Contains(s.Tracked, workspace.Store) {
		return s.Workspace.TrackedError(workspace.Store)
	}
	return s.unreadable
}

// Accept trusts the capabilities in s, and none that has come since.
func (s Status) Accept() error {
	if err := s.Acceptable(); err != nil {
		return err
	}
	_, err := store(s.Workspace, s.Capabilities)
	return err
}

func acceptAsItIs(ws workspace.Dir) (record, error) {
	now, _ := survey(findFiles(ws, ws.Tracked()), nil)
	return store(ws, now)
}

// Editing runs edit, which changes the workspace's files for the operator, and trusts
// what it widens. What was waiting for a yes before still waits, and a workspace that
// was not trusted stays so.
func Editing(ws workspace.Dir, edit func() error) error {
	r, known, err := load(ws)
	if err != nil || !known {
		return edit()
	}
	tracked := ws.Tracked()
	before, _ := survey(append(findFiles(ws, tracked), appFiles(ws)...), r.Capabilities)
	editErr := edit()
	after, _ := survey(append(findFiles(ws, tracked), appFiles(ws)...), before)
	// One digest covers many files of an app, so an edit vouches for none that was waiting.
	waiting := widenings(r.Capabilities, before).only(r.isOfApp)
	accepted := widenings(before, after).only(func(c Capability) bool { return len(waiting.inFile(c.File)) == 0 })
	err = amend(r, func(trusted set) set { return follow(trusted, after, accepted) })
	if err != nil { // the edit is made, and at worst is asked about
		diag.Warnf("the change was not recorded as trusted: %v", err)
	}
	return editErr
}
