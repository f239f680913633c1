package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/proc"
	"termlings/lib/sys/xdg"
)

// The exit statuses of a command that did not run, as for env(1).
const (
	StatusFailed        = 125
	statusNotExecutable = 126
	statusNotFound      = 127
)

// A Command is what to run under a policy.
type Command struct {
	Argv []string
	// Streams are standard input, output and error.
	Streams [3]*os.File
	// Terminal makes standard input, a PTY that no session controls, the
	// command's controlling terminal.
	Terminal bool
	// Signals are passed on to the command's process group.
	Signals <-chan os.Signal
	// Strict refuses a backend that cannot enforce the whole policy.
	Strict bool
	// Breach is told when a protection has lapsed while the command runs.
	Breach func(what string)
}

type job struct {
	argv     []string
	streams  [3]*os.File
	terminal bool
	signals  <-chan os.Signal
	breach   func(string)
}

// Run runs a command confined, and returns once it and all that it started are
// gone. With an error the command has not run, and status is 125, 126 or 127.
//
// It tries no backend in advance. One that fails to start has run nothing, so
// the next can take its turn.
func (p *Policy) Run(c Command) (status int, err error) {
	if status, err := p.FindProgram(c.Argv); err != nil {
		return status, err
	}
	var skipped []Failure
	for _, name := range p.candidates() {
		b, report, err := p.describe(name)
		if err == nil {
			if err := p.accept(report, skipped, c.Strict); err != nil {
				return StatusFailed, err
			}
			status, err = p.runOn(b, &job{c.Argv, c.Streams, c.Terminal, c.Signals, c.Breach})
			if err == nil {
				return status, nil
			}
			if !errors.As(err, new(notStarted)) {
				return StatusFailed, err
			}
			if err = p.probe(b); err == nil {
				return statusNotExecutable, fmt.Errorf("%s cannot be executed in the sandbox", c.Argv[0])
			}
		}
		skipped = append(skipped, Failure{name, err.Error(), diag.HintOf(err)})
	}
	return StatusFailed, unusable(skipped)
}

// accept never lets protection that was asked for weaken without a word.
func (p *Policy) accept(report Report, skipped []Failure, strict bool) error {
	if strict && len(report.Unenforced) > 0 {
		return diag.Hint(fmt.Errorf("%s cannot enforce the whole policy: %s", report.Backend, report.Weakness()), "--explain lists the paths")
	}
	for _, failure := range skipped {
		diag.Warnf("using %s, which enforces less (see --explain), because of %s: %s", report.Backend, failure.Backend, failure.Reason)
	}
	for _, path := range slices.Concat(p.options.Hide, p.options.Protect) {
		for _, gap := range report.Unenforced {
			if slices.Contains(gap.Paths, disk.Resolve(xdg.From(p.dir, path))) && gap.ID != "hidden-names" {
				diag.Warnf("%s cannot hold %s: %s", report.Backend, path, gap.What)
			}
		}
	}
	return nil
}

func (p *Policy) runOn(b backend, j *job) (int, error) {
	if !p.ruleFor(p.cache).exists && os.MkdirAll(p.cache, 0o700) == nil {
		p.put(p.cache, rule{access: Writable})
	}
	return b.run(p, j)
}

// FindProgram fails, with the exit status that says so, if argv could not be
// executed. It also shows the files in /tmp that argv names.
func (p *Policy) FindProgram(argv []string) (status int, err error) {
	for _, word := range argv {
		if within(hostTemp, word) && disk.Exists(word) {
			p.showTempEntry(filepath.Clean(word))
		}
	}
	places := []string{argv[0]}
	if !strings.Contains(argv[0], "/") {
		places = nil
		for _, dir := range filepath.SplitList(cmp.Or(os.Getenv("PATH"), "/usr/bin:/bin")) {
			places = append(places, cmp.Or(dir, ".")+"/"+argv[0])
		}
	}
	status, err = statusNotFound, fs.ErrNotExist
	for _, place := range places {
		place = xdg.From(p.dir, place)
		info, statErr := os.Stat(place)
		if statErr != nil || argv[0] == "" {
			continue
		}
		target := disk.Resolve(place)
		p.showTempEntry(target)
		if p.accessOf(target) == Hidden {
			err = errors.New("it is hidden by the policy")
		} else if info.IsDir() || unix.Access(place, unix.X_OK) != nil {
			status, err = statusNotExecutable, syscall.EACCES
		} else if interpreter := interpreterOf(place); interpreter != "" && !disk.Exists(interpreter) {
			return statusNotFound, fmt.Errorf("run %q: its interpreter %q: %w", argv[0], interpreter, fs.ErrNotExist)
		} else {
			return 0, nil
		}
	}
	return status, fmt.Errorf("run %q: %w", argv[0], err)
}

func interpreterOf(program string) string {
	file, err := os.OpenFile(program, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	head := make([]byte, 256)
	n, _ := file.Read(head)
	line, isScript := strings.CutPrefix(string(head[:max(n, 0)]), "#!")
	if words := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }); isScript && len(words) > 0 && filepath.IsAbs(words[0]) {
		return words[0]
	}
	return ""
}

// supervised runs argv under the supervise tool, for the backends that have no
// process namespace to end the command's descendants. Confine makes argv from
// the policy once that has its temporary folder.
func (p *Policy) supervised(name string, j *job, confine func(*Policy) ([]string, error)) (int, error) {
	own := *p
	own.rules = slices.Clone(p.rules)
	if own.options.Temp == "" {
		temp, remove, err := MakeTemp()
		if err != nil {
			return 0, err
		}
		defer remove()
		own.options.Temp = disk.Resolve(temp)
		own.put(own.options.Temp, rule{access: Writable})
	}
	argv, err := confine(&own)
	if err != nil {
		return 0, err
	}
	process, err := proc.Start(proc.Spec{
		Argv: append(argv, j.argv...), Env: own.environ(name, own.options.Temp), Dir: p.dir,
		Stdin: j.streams[0], Stdout: j.streams[1], Stderr: j.streams[2], Terminal: j.terminal, Grace: 200 * time.Millisecond,
	})
	if err != nil {
		return 0, err
	}
	defer j.relay(func(signal syscall.Signal) { process.Signal(signal) })()
	return process.Wait(), nil
}

// relay calls send for each of the job's signals until stop is called.
func (j *job) relay(send func(syscall.Signal)) (stop func()) {
	done := make(chan struct{})
	go func() {
		for {
			select {
			case signal := <-j.signals:
				send(signal.(syscall.Signal))
			case <-done:
				return
			}
		}
	}()
	return func() { close(done) }
}
