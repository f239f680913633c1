package checkout

import (
	"fmt"
	"slices"
	"strings"
)

// Work says what a checkout holds that the operator's branch lacks.
type Work int

const (
	NoWork Work = iota
	UncommittedWork
	UnlandedCommits
)

// A Status is what git says within a checkout. The agent can make it say anything.
type Status struct {
	// Head is the branch that is checked out, or "(detached)".
	Head    string
	Dirty   bool
	Stashed bool
}

// Status runs git status in the agent's sandbox.
func (c *Checkout) Status() (Status, error) {
	output, err := c.clone().output(`git --no-optional-locks status --porcelain=v2 --branch --no-ahead-behind --show-stash --untracked-files=normal`)
	if err != nil {
		return Status{}, fmt.Errorf("git status fails in the checkout of %s: %w", c.Agent, err)
	}
	return parseStatus(output), nil
}

func parseStatus(output string) (s Status) {
	for line := range strings.Lines(output) {
		if head, found := strings.CutPrefix(line, "# branch.head "); found {
			s.Head = strings.TrimSpace(head)
		}
		s.Stashed = s.Stashed || strings.HasPrefix(line, "# stash ")
		s.Dirty = s.Dirty || !strings.HasPrefix(line, "# ")
	}
	return s
}

// Remind reports whether the agent has yet to be told of work, and notes that it
// has been. It is told again only after that work has landed or gone.
func (c *Checkout) Remind(work Work) (news bool, err error) {
	if work == c.Reminded {
		return false, nil
	}
	err = c.update(func(r *Record) {
		news = work > r.Reminded
		r.Reminded = work
	})
	return news, err
}

// Diff returns all of the agent's work that has not landed as one patch, with its
// uncommitted and untracked files. The options are those of git diff.
func (c *Checkout) Diff(options ...string) (string, error) {
	target, err := c.Project.Target()
	if err != nil {
		return "", err
	}
	base, err := c.Mirror()
	if err != nil {
		return "", err
	}
	commits, err := c.Unlanded(base, target)
	if err != nil {
		return "", err
	}
	for _, commit := range commits { // the newest parent that is not the agent's own
		for _, parent := range commit.Parents {
			if !slices.ContainsFunc(commits, func(own Commit) bool { return own.ID == parent }) {
				base = parent
			}
		}
	}
	return c.clone().output(diffScript, append(options, base, "--")...)
}

// diffScript is git diff with untracked files too. It leaves the agent's index alone.
const diffScript = `index=$(mktemp)
trap 'rm -f "$index"' EXIT
cp -p .git/index "$index"
export GIT_INDEX_FILE="$index"
git add --intent-to-add .
git diff --no-ext-diff --no-color "$@"`
