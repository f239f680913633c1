// Package prompt writes the system prompt. The same files give the same bytes,
// so that a provider's cache keeps serving a session.
package prompt

import (
	_ "embed"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"termlings/cmd/acp/internal/policy"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/sandbox"
)

//go:embed instructions.md
var instructions string

// A Session is what a prompt says about one session.
type Session struct {
	Dir        string
	MoreDirs   []string
	Shell      string
	Started    time.Time
	Mode       policy.Mode // at the start, and never plan mode; [ModeNote] tells of that, and of a change
	Fragments  []string
	SkillsDirs []string
	// Readable reports whether a file may go to the model. One in a project
	// could be a link to the user's keys.
	Readable func(path string) bool
}

// Build reads the instruction files and skills, and returns the prompt.
func (s Session) Build() string {
	sections := []string{strings.TrimSpace(instructions), "# Permissions\n\n" + describeMode(s.Mode)}
	sections = append(sections, s.standing()...)
	sections = append(sections, s.Fragments...)
	sections = append(sections, s.environment(), s.skills())
	return strings.Join(slices.DeleteFunc(sections, func(section string) bool { return strings.TrimSpace(section) == "" }), "\n\n") + "\n"
}

// ModeNote tells the model that the mode has changed.
func ModeNote(mode policy.Mode) string {
	if mode == policy.Plan {
		return `<runtime>You are in plan mode, which narrows your permissions until you are told otherwise. You can read, search and fetch pages, and run commands in a sandbox that has no network and cannot write the project. Every call that would change something is refused. Study the code, then propose a concrete plan: what to change, where, in what order, and how to check it. Only the user can end plan mode.</runtime>`
	}
	return "<runtime>The permissions have changed, and these replace the earlier ones.\n" + describeMode(mode) + "</runtime>"
}

func describeMode(mode policy.Mode) string {
	switch {
	case sandbox.Inside():
		return `This whole session runs in a sandbox. You can write the working folder and the temporary folder; you can read the system and its toolchains, and nothing else of the user's is there. Nothing can leave the sandbox, so require_escalated is refused. If it blocks something that the task needs, say so instead of working around it.`
	case mode == policy.FullControl:
		return `You have full control: commands and file tools act directly on the user's computer, with no sandbox and no approvals. Nothing will catch a mistake, so stay within the task, and take care with anything outside the working folder or hard to undo.`
	}
	return `Commands run in a sandbox, and the file tools follow the same rules.
- You can write the working folder, and $TMPDIR, which is private to this session and takes the place of /tmp. Git hooks and git config stay read-only; committing works.
- You can read the system and its toolchains. The user's other files and variables are not there, and $HOME is the sandbox's own.
- The network reaches only the hosts on a list, such as package registries. Any other gets 403, and the user is asked about it.
Try a command in the sandbox first. If the sandbox stops something that the task needs, repeat the call with require_escalated and a justification, and the user will be asked. A file tool asks by itself for a path outside. If the user says no, accept that: do not seek another route to the same effect.`
}

func (s Session) environment() string {
	lines := []string{"# Environment\n", "- Working folder: " + s.Dir}
	if repo, ok := gitdir.Find(s.Dir); ok {
		lines = append(lines, "- Git repository: "+repo.Top)
	}
	for _, dir := range s.MoreDirs {
		lines = append(lines, "- Another working folder: "+dir)
	}
	lines = append(lines, fmt.Sprintf("- System: %s on %s, with %s", runtime.GOOS, runtime.GOARCH, s.Shell),
		"- The session began on "+s.Started.Format("Monday 2 January 2006 (MST)"))
	return strings.Join(lines, "\n")
}
