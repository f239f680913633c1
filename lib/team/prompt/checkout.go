package prompt

import (
	"cmp"
	"fmt"
	"strings"

	"termlings/lib/sys/text"
	"termlings/lib/team/checkout"
	"termlings/lib/team/workspace"
)

const sharedFiles = "Teammates may be editing the same files: do not undo their work."

// filesText says where the agent works, and how its work reaches the operator.
func filesText(ws workspace.Dir, own *checkout.Checkout) (string, error) {
	if own == nil {
		return sharedFiles, nil
	}
	target, err := own.Project.Target()
	if err != nil {
		return "", err
	}
	settings, err := ws.Land()
	if err != nil {
		return "", err
	}
	branch := cmp.Or(target.Branch, "BRANCH")
	lines := []string{
		fmt.Sprintf("You have a git clone of your own, on the branch `%s`; stay on it. `origin` is the operator's repository: it is read-only, so never push, and it has teammates' branches as `origin/termlings/SLUG`.", own.Branch),
		fmt.Sprintf("- Commit with `git add` and `git commit`. Catch up with `git pull --rebase origin %s`.", branch),
		fmt.Sprintf("- Work is done only once it has landed: `termlings land --task ID` rebases your commits on `%s`, checks them and moves that branch. Land before you complete a task.", branch),
		"- After a conflict or a failed check, mend it, commit and land again. If it waits for somebody, end your turn: the result comes as mail.",
	}
	if settings.Check != "" {
		lines = append(lines, "- The check is `"+text.Line(settings.Check)+"`. Run it first.")
	}
	return defuse(strings.Join(lines, "\n")), nil
}
