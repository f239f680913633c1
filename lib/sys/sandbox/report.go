package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/text"
)

// A Report says what a backend does with a policy.
type Report struct {
	Backend string `json:"backend"`
	// LandlockABI is the version in use, under that backend.
	LandlockABI int     `json:"landlockAbi,omitempty"`
	Policy      Summary `json:"policy"`
	// Unenforced is the part of the policy that this backend cannot hold.
	Unenforced []Gap `json:"unenforced"`
	// Remarks are lesser ways in which it differs, none of which gives away a
	// file's content or leaves something to run outside.
	Remarks []Gap `json:"remarks"`
	// Skipped are the better backends that do not work here.
	Skipped []Failure `json:"skipped"`
	// Argv starts the backend; the command follows it.
	Argv []string `json:"argv,omitempty"`
}

// A Summary is a policy as people read it.
type Summary struct {
	Dir   string   `json:"dir"`
	Write []string `json:"write"`
	Read  []string `json:"read"`
	// Home is the command's own, and Variables the names in its environment.
	Home      string   `json:"home"`
	Variables []string `json:"variables"`
	Protect   []string `json:"protect"`
	Hide      []string `json:"hide"`
	Unset     []string `json:"unset"`
	// Network is false if it reaches no host. Connect is what it reaches besides the defaults.
	Network bool     `json:"network"`
	Connect []string `json:"connect"`
}

// A Gap is one kind of thing that the policy forbids and a backend allows.
type Gap struct {
	ID    string   `json:"id"`
	What  string   `json:"what"`
	Paths []string `json:"paths,omitempty"`
}

// A Failure says why a backend cannot be used, and how to mend that.
type Failure struct {
	Backend string `json:"backend"`
	Reason  string `json:"reason"`
	Hint    string `json:"hint,omitempty"`
}

// ErrUnusable is wrapped by the error for a backend that does not start here.
var ErrUnusable = errors.New("no usable sandbox")

// A backend is one way to have a policy enforced.
type backend interface {
	// describe fails if the backend plainly cannot work here.
	describe(p *Policy) (Report, error)
	// run fails with a notStarted if the command never ran.
	run(p *Policy, job *job) (status int, err error)
}

type notStarted struct{ error }

func (e notStarted) Unwrap() error { return e.error }

// Backends returns the names of this system's backends, the best first.
func Backends() []string {
	if runtime.GOOS == "darwin" {
		return []string{"seatbelt"}
	}
	return []string{"bwrap", "landlock"}
}

func (p *Policy) candidates() []string {
	if p.options.Type == "" || p.options.Type == "auto" {
		return Backends()
	}
	return []string{p.options.Type}
}

func (p *Policy) summary() Summary {
	s := Summary{Dir: p.dir, Home: p.defaults.Home, Network: !p.options.NoNetwork, Connect: p.options.Connect}
	s.Write = p.paths(func(r rule) bool { return r.access == Writable })
	s.Read = p.paths(func(r rule) bool { return r.access == ReadOnly && r.link == "" && p.above(r).access == Hidden })
	s.Protect = p.paths(func(r rule) bool { return r.access == ReadOnly && p.above(r).access == Writable || r.view })
	s.Hide = append(p.paths(func(r rule) bool { return r.access == Hidden && !r.view }), p.privateFiles()...)
	s.Variables = p.defaults.Env.Keys()
	s.Unset = slices.DeleteFunc(environ.Env(os.Environ()).Keys(), func(key string) bool { return slices.Contains(s.Variables, key) })
	return s
}

func (p *Policy) privateFiles() (paths []string) {
	if p.view == "" {
		return nil
	}
	for _, name := range p.defaults.View.Private {
		paths = append(paths, filepath.Join(p.view, name))
	}
	return paths
}

func (p *Policy) describe(name string) (backend, Report, error) {
	b := backendNamed(name)
	if b == nil {
		var report Report
		if name == "seatbelt" { // its profile can be read anywhere
			report = p.seatbeltReport()
		}
		return nil, report, fmt.Errorf("there is no such backend on %s", runtime.GOOS)
	}
	report, err := b.describe(p)
	report.Backend = name
	report.Policy = p.summary()
	return b, report, err
}

// Probe returns the report of the first backend that really starts a command
// under the policy. If none does, the error wraps [ErrUnusable].
func (p *Policy) Probe() (Report, error) {
	if err := p.checkTree(); err != nil {
		return Report{}, err
	}
	var skipped []Failure
	var argv []string
	for _, name := range p.candidates() {
		b, report, err := p.describe(name)
		argv = report.Argv
		if err == nil {
			err = p.probe(b)
		}
		report.Skipped = skipped
		if err == nil {
			return report, nil
		}
		skipped = append(skipped, Failure{name, err.Error(), diag.HintOf(err)})
	}
	return Report{Policy: p.summary(), Skipped: skipped, Argv: argv}, unusable(skipped)
}

func (p *Policy) probe(b backend) error {
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	defer reader.Close()
	const witness = "termlings-probe"
	status, err := p.runOn(b, &job{argv: []string{"/bin/sh", "-c", "echo " + witness}, streams: [3]*os.File{nil, writer, writer}})
	writer.Close()
	output, _ := io.ReadAll(io.LimitReader(reader, 4096))
	if err == nil && status == 0 && strings.Contains(string(output), witness) {
		return nil
	}
	cause := cmp.Or(text.Line(string(output)), fmt.Sprint(cmp.Or(err, fmt.Errorf("exit status %d", status))))
	return diag.Hint(errors.New(cause), "%s", cmp.Or(diag.HintOf(err), "'termlings doctor' says more"))
}

func unusable(failures []Failure) error {
	var reasons []string
	var hint string
	for _, f := range failures {
		reasons = append(reasons, f.Backend+": "+f.Reason)
		hint = cmp.Or(hint, f.Hint)
	}
	return diag.Hint(fmt.Errorf("%w (%s)", ErrUnusable, strings.Join(reasons, "; ")), "%s", cmp.Or(hint, "leave out --type"))
}

// Weakness says in one line what the backend leaves open, or "".
func (r Report) Weakness() string {
	var gaps []string
	for _, gap := range r.Unenforced {
		gaps = append(gaps, gap.What)
	}
	return strings.Join(gaps, "; ")
}
