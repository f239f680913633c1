package server

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"termlings/lib/model/conversation"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/frontmatter"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/confine"
)

func init() {
	fixedCommands = append(fixedCommands,
		command{name: "init", hint: "[note]", description: "Write an AGENTS.md that tells agents how to work in this project", expand: asking(initRequest)},
		command{name: "review", hint: "[WHAT]", description: "Review the uncommitted changes, or a branch, commit or path", expand: asking(reviewRequest)},
	)
	commandSources = append(commandSources, (*session).ownCommands)
}

const initRequest = `Write an AGENTS.md in the working folder, for coding agents that are new to this project. If there is one, improve it and keep what is still true.
Look first: the README, the build and CI files, other agents' instructions (CLAUDE.md, .cursor/rules, .github/copilot-instructions.md), the layout, and recent commits.
Give the commands that build, lint and test, and how to run one test; where things are, as far as names do not show it; and the conventions and traps that a newcomer would miss.
Put in only what you have seen, leave out advice that fits any project, and stay under 60 lines.`

const reviewRequest = `Review a change, and edit nothing. Unless the user names something below, that is the uncommitted work, new files included; if there is none, this branch's commits since it left the default branch; or else the last commit.
Read the diff, and then enough of the code around it and of its callers to be sure. Look for wrong results, lost data, security holes, races, unhandled errors and missing tests that the change brings in. Leave out matters of taste.
List the findings, the worst first, each with path:line, the input or situation that shows it, and the fix. If you find nothing, say so, and say what you checked.`

var placeholder = regexp.MustCompile(`\$(ARGUMENTS|[1-9]\b)`)

// fill puts an argument in a request: whole for $ARGUMENTS, by words for $1 to $9,
// or else at the end. All of it stays text for the model.
func fill(request, argument string) string {
	words, err := text.Fields(argument)
	if err != nil {
		words = strings.Fields(argument)
	}
	placed := false
	request = placeholder.ReplaceAllStringFunc(request, func(name string) string {
		n, _ := strconv.Atoi(name[1:])
		if n > len(words) {
			return name // perhaps a shell's own
		}
		placed = placed || n == 0 || n == len(words)
		if n == 0 {
			return argument
		}
		return words[n-1]
	})
	if placed || argument == "" {
		return request
	}
	return request + "\n\n" + argument
}

func asking(request string) func(context.Context, *session, string) (conversation.Message, error) {
	return func(_ context.Context, _ *session, argument string) (conversation.Message, error) {
		return conversation.UserText(fill(request, argument)), nil
	}
}

// ownCommands returns those of the project's Markdown files, the nearest first, and
// then the user's.
func (s *session) ownCommands() (all []command) {
	files := sync.OnceValues(func() (*sandbox.Policy, error) { return confine.NewPolicy(s.agent.Gate.Box.Options) })
	// A project's file could be a link to the user's keys.
	readConfined := func(path string) ([]byte, error) {
		policy, err := files()
		if err != nil {
			return nil, err
		}
		file, err := policy.OpenFile(path, os.O_RDONLY)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return disk.Settings.ReadOpen(file)
	}
	for _, dir := range append(gitdir.Upward(s.agent.Dir()), xdg.Home()) {
		read := readConfined
		if dir == xdg.Home() {
			read = disk.Settings.Read
		}
		for _, folder := range []string{".agents/commands", ".claude/commands"} {
			all = append(all, commandsIn(filepath.Join(dir, folder), read)...)
		}
	}
	return all
}

var commandName = regexp.MustCompile(`^[\pL\pN][\pL\pN_:-]*$`)

// commandsIn reads NAME.md as /NAME, and GROUP/NAME.md as /GROUP:NAME.
func commandsIn(dir string, read func(path string) ([]byte, error)) (found []command) {
	const most = 500
	groups, _ := disk.Folders(dir) // an unreadable folder has no commands
	for _, group := range append([]string{""}, groups...) {
		names, _ := disk.Files(filepath.Join(dir, group), ".md")
		for _, file := range names {
			name := strings.TrimPrefix(group+":"+file, ":")
			if commandName.MatchString(name) && len(found) < most {
				found = append(found, commandFrom(name, filepath.Join(dir, group, file+".md"), read))
			}
		}
	}
	return found
}

// commandFrom keeps a file that cannot be used as a command that says why.
func commandFrom(name, path string, read func(path string) ([]byte, error)) command {
	var document frontmatter.Document
	data, err := read(path)
	if err == nil {
		document, err = frontmatter.Parse(path, data)
	}
	if err == nil && document.Body == "" {
		err = fmt.Errorf("%s has no text", path)
	}
	if err != nil {
		return command{name: name, description: "(cannot be used)", run: func(context.Context, *session, string) (reply, error) { return reply{}, err }}
	}
	first, _, _ := strings.Cut(document.Body, "\n")
	description := text.Cut(text.Line(cmp.Or(document.Text("description"), strings.TrimLeft(first, "# "))), 200)
	return command{name: name, hint: text.Cut(text.Line(document.Text("argument_hint")), 100), description: description, expand: asking(document.Body)}
}
