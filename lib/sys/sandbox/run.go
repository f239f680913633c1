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
	// Breach is told what the guard has undone. Without it there is no guard.
	Breach func(what string)
	// Gateway leads to the network. Without one there is only the sandbox's loopback.
	Gateway Gateway
}

type job struct {
	argv     []string
	streams  [3]*os.File
	terminal bool
	signals  <-chan os.Signal
	breach   func(string)
	gateway  Gateway
}

// Run runs a command confined, and returns once it and all that it started are
// gone. With an error the command has not run, and status is 125, 126 or 127.
//
// It tries no backend in advance. One that fails to start has run nothing, so
// the next can take its turn.
func (p *Policy) Run(c Command) (status int, err error) {
	if err := p.checkTree(); err != nil {
		return StatusFailed, err
	}
	if status, err := p.FindProgram(c.Argv); err != nil {
		return status, err
	}
	if slices.Contains(p.executed, p.dir) {
		diag.Warnf("%s is read-only, since programs outside the sandbox run what it holds; to edit that, grant this very directory, as with --write .", p.dir)
	}
	var skipped []Failure
	for _, name := range p.candidates() {
		b, report, err := p.describe(name)
		if err == nil {
			if err := p.accept(report, skipped, c.Strict); err != nil {
				return StatusFailed, err
			}
			status, err = p.runOn(b, &job{c.Argv, c.Streams, c.Terminal, c.Signals, c.Breach, c.Gateway})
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

func (p *Policy) checkTree() error {
	if !p.defaults.WithoutTree || p.accessOf(p.dir) != Hidden {
		return nil
	}
	return diag.Hint(fmt.Errorf("%s is your home directory, which a sandbox does not get unasked", p.dir), "change to a project's directory, or grant all of it with --write ~")
}

// accept never lets protection that was asked for weaken without a word.
func (p *Policy) accept(report Report, skipped []Failure, strict bool) error {
	if strict && len(report.Unenforced) > 0 {
		return diag.Hint(fmt.Errorf("%s cannot enforce the whole policy: %s", report.Backend, report.Weakness()), "--explain lists the paths")
	}
	if len(report.Unenforced) == 0 {
		return nil
	}
	for _, failure := range skipped {
		diag.Warnf("using %s, which enforces less (see --explain), because of %s: %s", report.Backend, failure.Backend, failure.Reason)
	}
	for _, path := range slices.Concat(p.options.Hide, p.options.Protect) {
		for _, gap := range report.Unenforced {
			if slices.Contains(gap.Paths, disk.Resolve(xdg.From(p.dir, path))) {
				diag.Warnf("%s cannot hold %s: %s", report.Backend, path, gap.What)
			}
		}
	}
	return nil
}

var errReplaced = errors.New("a protected file was replaced during the start")

// runOn tries again if a path has come, gone or been replaced since the policy looked, since
// that says nothing about the backend.
func (p *Policy) runOn(b backend, j *job) (status int, err error) {
	if err := p.makeWritable(); err != nil {
		return 0, err
	}
	for tries := 1; ; tries++ {
		status, err = b.run(p, j)
		if !errors.As(err, new(notStarted)) || tries == 5 || !p.refresh() && !errors.Is(err, errReplaced) {
			return status, err
		}
	}
}

// refresh looks at each rule's path again, and reports whether any has changed.
func (p *Policy) refresh() bool {
	before := slices.Clone(p.rules)
	for _, r := range before {
		p.put(r.path, r)
	}
	return !slices.Equal(before, p.rules)
}

// makeWritable makes what was granted for writing and is not there yet, and
// fills the home directory.
func (p *Policy) makeWritable() error {
	for _, r := range p.rules {
		if r.access != Writable || r.exists {
			continue
		}
		mode := os.FileMode(0o777)
		if r.path == p.defaults.Home {
			mode = 0o700
		}
		if err := os.MkdirAll(r.path, mode); err != nil && r.path != p.defaults.Home {
			return fmt.Errorf("make %s, which the sandbox may write: %w", r.path, err)
		}
		p.put(r.path, r)
	}
	if p.defaults.Furnish == nil || !p.ruleFor(p.defaults.Home).exists {
		return nil
	}
	return p.defaults.Furnish(p.defaults.Home)
}

// FindProgram fails, with the exit status that says so, if argv could not be
// executed. It also shows the program that argv names.
func (p *Policy) FindProgram(argv []string) (status int, err error) {
	places := []string{argv[0]}
	if !strings.Contains(argv[0], "/") {
		places = nil
		for _, dir := range filepath.SplitList(cmp.Or(p.defaults.Env.Get("PATH"), "/usr/bin:/bin")) {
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
		if strings.Contains(argv[0], "/") && !info.IsDir() && info.Mode()&0o111 != 0 {
			p.showProgram(place)
		}
		if p.accessOf(disk.Resolve(place)) == Hidden {
			err = diag.Hint(errors.New("it is outside the sandbox"), "grant it with --read, or with 'termlings allow read %s'", filepath.Dir(disk.Resolve(place)))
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

// showProgram grants a program that the user has named, unless it is hidden on purpose.
func (p *Policy) showProgram(program string) {
	if r := p.ruleFor(disk.Resolve(program)); r.path != "" || !p.trusts(program) || p.defaults.ToolsOf == nil {
		return
	}
	for _, path := range p.defaults.ToolsOf(program) {
		p.show(path)
	}
	if interpreter := interpreterOf(program); interpreter != "" {
		for _, path := range p.defaults.ToolsOf(interpreter) {
			p.show(path)
		}
	}
	p.hideSecrets()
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

// withTemp returns the policy with a temporary folder, for the backends that have
// no private /tmp.
func (p *Policy) withTemp() (own *Policy, remove func(), err error) {
	if p.options.Temp != "" {
		return p, func() {}, nil
	}
	temp, remove, err := MakeTemp()
	if err != nil {
		return nil, nil, err
	}
	copied := *p
	copied.rules = slices.Clone(p.rules)
	copied.options.Temp = disk.Resolve(temp)
	copied.put(copied.options.Temp, rule{access: Writable})
	return &copied, remove, nil
}

// supervised runs the job behind confine, under the supervise tool, for the backends
// that have no process namespace to end its descendants. Attend runs beside it.
func (p *Policy) supervised(name string, j *job, confine []string, proxyPort int, g *guard, attend func(pid int)) (int, error) {
	process, err := proc.Start(proc.Spec{
		Argv: append(confine, withProxyPort(j.argv, proxyPort)...), Env: withProxyPort(p.environ(name, p.options.Temp), proxyPort), Dir: p.dir,
		Stdin: j.streams[0], Stdout: j.streams[1], Stderr: j.streams[2], Terminal: j.terminal, Grace: 200 * time.Millisecond,
	})
	if err != nil {
		return 0, err
	}
	go attend(process.Pid())
	defer g.start(process.Stop)()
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
