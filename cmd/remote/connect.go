package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"termlings/lib/model/modelconfig"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/git"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/proc"
	"termlings/lib/sys/text"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/apps"
	"termlings/lib/team/remote"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/workspace"
)

// The other machine's lines start with these, since its shell may print others first.
const (
	versionMark = "termlings-version "
	factsMark   = "termlings-facts "
)

// opening is given to sh there on its standard input, so no command's way of quoting matters.
// A command run by ssh lacks the PATH of a login, on which toolchains are.
const opening = `t=$(command -v termlings); ` +
	`login=$("${SHELL:-sh}" -lc 'echo; echo "$PATH"' </dev/null 2>/dev/null | tail -n 1); ` +
	`PATH=${login:+$login:}$PATH:$HOME/.local/bin; export PATH; t=${t:-$(command -v termlings)}; ` +
	`echo; echo "` + versionMark + `$(test -z "$t" || "$t" --version </dev/null)"; exec "${t:-false}" remote --serve` + "\n"

// connectPatience allows for a scheduler's queue.
const connectPatience = 2 * time.Minute

// A transport is the running command that reaches the other machine.
type transport struct {
	*proc.Service
	output *bufio.Reader
}

func (t transport) Read(p []byte) (int, error) { return t.output.Read(p) }

// Close gives the other end the time to end its jobs.
func (t transport) Close() error {
	t.Service.Close(3 * time.Second)
	return nil
}

// failure says how a command has ended.
func (t transport) failure() error {
	status, said := t.End(time.Second)
	lines := strings.Split(strings.TrimSpace(text.Lossy(said)), "\n")
	if last := text.Line(strings.Join(lines[max(len(lines)-2, 0):], " ")); last != "" {
		return errors.New(text.Cut(last, 300))
	}
	return fmt.Errorf("it exited with status %d", status)
}

// connect starts the command, and termlings through it.
func connect(ws workspace.Dir, on string) (t transport, facts remote.Facts, err error) {
	words, err := text.Fields(on)
	if err != nil {
		return t, facts, err
	}
	for i, word := range words {
		if strings.HasPrefix(word, "~/") {
			words[i] = xdg.Absolute(word)
		}
	}
	if t.Service, err = proc.StartService(proc.Spec{Argv: append(words, "sh"), Env: withoutKeys(ws), Dir: ws.Project()}); err != nil {
		return t, facts, diag.Hint(err, "\"on\" is a command such as 'ssh HOST'; see termlings-machines(7)")
	}
	t.output = bufio.NewReaderSize(t.Service, 64<<10)
	io.WriteString(t.Service, opening)
	impatient := time.AfterFunc(connectPatience, func() { t.Service.Close(0) })
	facts, err = readOpening(t.output)
	switch {
	case !impatient.Stop():
		err = fmt.Errorf("nothing answered within %v", connectPatience)
	case errors.Is(err, io.EOF):
		err = t.failure()
	case err != nil:
		t.Service.Close(0)
		return t, facts, err
	}
	return t, facts, diag.Hint(err, "this must print ok and ask nothing: echo echo ok | %s sh", text.Line(on))
}

func readOpening(output *bufio.Reader) (facts remote.Facts, err error) {
	const mostLines = 10_000
	ours := "termlings " + libexec.Version()
	for range mostLines {
		piece, err := output.ReadSlice('\n')
		if err != nil && err != bufio.ErrBufferFull {
			return facts, io.EOF
		}
		line := string(piece)
		if encoded, isFacts := strings.CutPrefix(line, factsMark); isFacts {
			err := jsonx.Unmarshal([]byte(encoded), &facts)
			facts.Ahead -= time.Now().UnixMilli()
			return facts, err
		}
		switch theirs, isVersion := strings.CutPrefix(line, versionMark); {
		case !isVersion, theirs == ours+"\n":
		case strings.HasSuffix(theirs, "\r\n"):
			return facts, diag.Hint(errors.New("it gives a terminal, which changes the bytes"), "leave out -t or --pty")
		case theirs == "\n":
			return facts, diag.Hint(errors.New("termlings is not installed there"), "install %s there, on PATH or in ~/.local/bin", ours)
		default:
			return facts, diag.Hint(fmt.Errorf("that machine has %s, and this one %s", text.Cut(text.Line(theirs), 60), ours), "install the same version on both")
		}
	}
	return facts, errors.New("it prints much, and starts no shell")
}

// withoutKeys returns the command's environment, all of which srun passes on.
func withoutKeys(ws workspace.Dir) environ.Env {
	withheld := slices.Concat([]string{"TERMLINGS_*"}, apps.Claims(ws), modelconfig.KeyVariables())
	for _, runtime := range runtimes.All() {
		withheld = append(withheld, runtime.Variables(os.Environ())...)
	}
	keys := []string{"AWS_BEARER_TOKEN_*"}
	routes, _ := spawnfile.Load(ws) // one that is damaged has started no agent
	for _, definition := range routes.ACP {
		for _, provider := range definition.Providers {
			keys = append(keys, provider.KeyVariable)
		}
	}
	// Clusters' own clients sign in with these, though a runtime may read them too.
	needed := []string{"AWS_*", "GOOGLE_APPLICATION_CREDENTIALS", "AZURE_*"}
	return git.Unbound(os.Environ()).Without(func(key string) bool {
		return environ.Matches(withheld, key) && !environ.Matches(needed, key) || environ.Matches(keys, key) || strings.HasSuffix(key, "_API_KEY")
	})
}
