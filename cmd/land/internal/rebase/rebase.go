// Package rebase replays commits on another one without a work tree. It only
// adds objects to the repository, so it can be killed at any moment.
package rebase

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/git"
	"termlings/lib/team/checkout"
)

// A Step is one replayed commit that is still to be written.
type Step struct {
	Tree    string
	Message string
	// author holds git's variables for the original's author and date.
	author []string
}

// Subject returns the first line of the message.
func (s Step) Subject() string {
	subject, _, _ := strings.Cut(strings.TrimSpace(s.Message), "\n")
	return subject
}

// A Conflict is the error for commits that do not apply.
type Conflict struct {
	Why   string
	Files []string
}

func (c *Conflict) Error() string { return c.Why }

// Replay applies commits, the oldest first, to onto. As git rebase does, it drops
// merges, and commits that no longer change anything.
func Replay(repo git.Repo, commits []checkout.Commit, onto string) (steps []Step, err error) {
	tree, err := repo.Run("rev-parse", onto+"^{tree}")
	if err != nil {
		return nil, err
	}
	merges := false
	for _, commit := range commits {
		if len(commit.Parents) == 0 {
			return nil, &Conflict{Why: fmt.Sprintf("the commit %s starts a history of its own", git.Short(commit.ID))}
		}
		if len(commit.Parents) > 1 {
			merges = true
			continue
		}
		step, parentTree, err := read(repo, commit)
		if err != nil {
			return nil, err
		}
		wasEmpty := step.Tree == parentTree
		if parentTree != tree {
			step.Tree, err = merge(repo, tree, commit.Parents[0], commit.ID)
		}
		if conflict := (*Conflict)(nil); errors.As(err, &conflict) {
			conflict.Why = fmt.Sprintf("the commit %s (%s) conflicts", git.Short(commit.ID), step.Subject())
		}
		if err != nil {
			return nil, err
		}
		if step.Tree != tree || wasEmpty {
			steps = append(steps, step)
		}
		tree = step.Tree
	}
	if merges {
		err = checkNothingDropped(repo, onto, commits[len(commits)-1].ID, tree)
	}
	return steps, err
}

func read(repo git.Repo, commit checkout.Commit) (step Step, parentTree string, err error) {
	output, err := repo.Run("rev-list", "--no-walk=unsorted", "--no-commit-header", "--encoding=UTF-8", "--date=raw",
		"--format=%T%x00%an%x00%ae%x00%ad%x00%B%x00", commit.ID, commit.Parents[0])
	fields := strings.Split(output, "\x00")
	if err != nil || len(fields) < 6 {
		return step, "", errors.Join(fmt.Errorf("cannot read the commit %s", commit.ID), err)
	}
	step.Tree = fields[0]
	step.author = []string{"GIT_AUTHOR_NAME=" + fields[1], "GIT_AUTHOR_EMAIL=" + fields[2], "GIT_AUTHOR_DATE=@" + fields[3]}
	step.Message = fields[4]
	return step, strings.TrimSpace(fields[5]), nil
}

// scratch is the identity of commits that nothing will refer to.
var scratch = []string{"GIT_AUTHOR_NAME=termlings", "GIT_AUTHOR_EMAIL=", "GIT_COMMITTER_NAME=termlings", "GIT_COMMITTER_EMAIL="}

// merge returns tree with what changed from base to commit. A scratch child of
// base makes that the merge base, which git cannot be told before 2.40.
func merge(repo git.Repo, tree, base, commit string) (string, error) {
	ours, err := repo.With(scratch...).Run("commit-tree", "--no-gpg-sign", "-m", "scratch", "-p", base, tree)
	if err != nil {
		return "", err
	}
	return mergeTree(repo, ours, commit)
}

func mergeTree(repo git.Repo, ours, theirs string) (string, error) {
	output, err := repo.Run("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
	records := git.Records(output)
	switch {
	case len(records) > 0 && err == nil:
		return records[0], nil
	case len(records) > 0 && git.SaidNo(err):
		return "", &Conflict{Why: "a merge conflicts", Files: slices.Compact(records[1:])}
	}
	return "", diag.Hint(cmp.Or(err, errors.New("git merge-tree gave no tree")), "landing needs git 2.38 or later")
}

// checkNothingDropped refuses a branch whose merge commits hold changes of their
// own, which a linear history would lose without a word.
func checkNothingDropped(repo git.Repo, onto, head, replayed string) error {
	merged, err := mergeTree(repo, onto, head)
	if err != nil || merged == replayed {
		return err
	}
	conflict := &Conflict{Why: "a merge commit holds changes of its own, which a rebase would drop"}
	changes, err := repo.Changes(replayed, merged)
	for _, change := range changes {
		conflict.Files = append(conflict.Files, change.Path)
	}
	return cmp.Or(err, error(conflict))
}

// A Writing says how to turn steps into commits. The same one gives the same
// commits, unless they are signed.
type Writing struct {
	// Trailers are lines such as "Termlings-Agent: ada".
	Trailers []string
	At       time.Time
	Sign     bool
}

// Write returns the id of each step's commit. The operator is the committer.
func Write(repo git.Repo, steps []Step, onto string, w Writing) (ids []string, err error) {
	repo = Committer(repo).With(fmt.Sprintf("GIT_COMMITTER_DATE=@%d %s", w.At.Unix(), w.At.Format("-0700")))
	signing := "--no-gpg-sign"
	if w.Sign {
		signing = "--gpg-sign"
	}
	for _, step := range steps {
		onto, err = repo.With(step.author...).Feed(withTrailers(step.Message, w.Trailers),
			"-c", "i18n.commitEncoding=UTF-8", "commit-tree", signing, "-p", onto, step.Tree)
		if err != nil {
			return nil, err
		}
		ids = append(ids, onto)
	}
	return ids, nil
}

// Committer returns repo with an identity, for an operator who has set none.
func Committer(repo git.Repo) git.Repo {
	if _, err := repo.Run("var", "GIT_COMMITTER_IDENT"); err != nil {
		return repo.With(scratch...)
	}
	return repo
}

var trailerLine = regexp.MustCompile(`^([A-Za-z0-9-]+: |[ \t])`)

// withTrailers ends a message with our trailers, in place of any that its author
// wrote in our name.
func withTrailers(message string, trailers []string) string {
	lines := slices.DeleteFunc(strings.Split(message, "\n"), func(line string) bool {
		key, _, _ := strings.Cut(strings.ToLower(line), ":")
		key = strings.TrimSpace(key)
		return key == "termlings-agent" || key == "termlings-task"
	})
	message = cmp.Or(strings.TrimSpace(strings.Join(lines, "\n")), "(no message)")
	if len(trailers) == 0 {
		return message + "\n"
	}
	separator := "\n\n"
	if at := strings.LastIndex(message, "\n\n"); at >= 0 {
		last := strings.Split(message[at+2:], "\n")
		if !slices.ContainsFunc(last, func(line string) bool { return !trailerLine.MatchString(line) }) && !strings.ContainsAny(last[0][:1], " \t") {
			separator = "\n"
		}
	}
	return message + separator + strings.Join(trailers, "\n") + "\n"
}
