package queue

import (
	"fmt"
	"strings"

	"termlings/lib/app/landings"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/git"
	"termlings/lib/sys/text"
	"termlings/lib/team/roster"
)

// Subjects names the first few commits of a landing.
func Subjects(l landings.Landing) string {
	var all []string
	for _, commit := range l.Commits {
		all = append(all, text.Cut(text.Line(commit.Subject), 72))
	}
	return text.Some(all, 3)
}

// Headline says in one line where a landing stands.
func Headline(l landings.Landing) string {
	what := fmt.Sprintf("%s of %s", l.ID, l.Agent)
	commits := text.Count(len(l.Commits), "commit")
	switch l.State {
	case landings.Landed:
		if len(l.Commits) == 0 {
			return what + " is done: " + l.Reason
		}
		return fmt.Sprintf("%s put %s on %s, now at %s: %s", what, commits, l.Target, git.Short(l.Tip()), Subjects(l))
	case landings.Passed:
		return fmt.Sprintf("%s would put %s on %s; this dry run moved nothing", what, commits, l.Target)
	case landings.InReview:
		return fmt.Sprintf("%s waits for %s: %s", what, awaitedReview(l), Subjects(l))
	case landings.Waiting:
		return what + " waits: " + l.Reason
	case landings.Conflict:
		return fmt.Sprintf("%s does not apply to %s: %s", what, l.Target, text.Line(l.Reason))
	case landings.Failed:
		return what + " failed: " + text.Line(l.Reason)
	case landings.Rejected:
		return what + " is rejected: " + text.Line(l.Reason)
	}
	return what + " is " + string(l.State)
}

func awaitedReview(l landings.Landing) string {
	if l.Reviewer == roster.OperatorAddress {
		return "the operator's review"
	}
	return "the review of " + l.Reviewer
}

// Account is the headline with the files and the output that go with it.
func Account(l landings.Landing) string {
	const mostFiles = 50
	lines := []string{Headline(l)}
	if len(l.Files) > 0 {
		lines = append(lines, "Files: "+text.Some(l.Files, mostFiles))
	}
	if len(l.Guarded) > 0 && (l.State == landings.InReview || l.State == landings.Passed) {
		lines = append(lines, "It needs the operator, since it changes what can run on their machine or in CI: "+text.Some(l.Guarded, mostFiles))
	}
	if l.Output != "" {
		lines = append(lines, "The end of its output:", l.Output)
	}
	if l.AfterFailed {
		lines = append(lines, "settings.land.after failed; the operator has its output as mail.")
	}
	return strings.Join(lines, "\n")
}

// NextStep says what the member at address can do about a landing, or "".
func NextStep(l landings.Landing, address string) string {
	isOperator := address == roster.OperatorAddress
	catchUp := "git pull --rebase origin " + text.Quote(l.Target)
	switch {
	case l.State == landings.InReview && (address == l.Reviewer || isOperator):
		return fmt.Sprintf("Read it with 'termlings land show %s'. Then 'termlings land approve %[1]s', or 'termlings land reject %[1]s REASON'.", l.ID)
	case l.State == landings.Waiting && isOperator && strings.Contains(l.Reason, "'termlings trust'"):
		return "It goes on by itself once you have."
	case l.State == landings.Waiting && isOperator:
		return "It goes on by itself once you have committed, stashed or finished. Nothing of yours is touched."
	case !l.State.Final():
		return "The result comes as mail; there is no need to wait or to land again."
	case l.State == landings.Landed || l.State == landings.Passed || l.State == landings.Superseded:
		return ""
	case l.Undoes != "":
		return "Nothing has moved. Revert the commits by hand, or have an agent do it."
	case address != l.Author():
		return "Nothing has moved, and " + l.Agent + " has been told."
	case l.State == landings.Conflict:
		return "Nothing has moved. Run '" + catchUp + "', mend the conflicts, 'git rebase --continue', and land again."
	case l.Output != "":
		return "Nothing has moved. The check ran on your commits on top of " + l.Target + ", so run '" + catchUp + "', mend it, commit, and land again."
	case l.State == landings.Rejected:
		return "Nothing has moved. Your commits are still on your branch: mend them and land again, or drop them."
	}
	return "Nothing has moved, and the operator has been told."
}

func withHint(err error) string {
	return strings.TrimSuffix(err.Error()+"; "+diag.HintOf(err), "; ")
}
