package policy

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/sandbox"
	"termlings/lib/team/confine"
)

// A Box is the sandbox of one session. It costs nothing until it is used.
type Box struct {
	Options sandbox.Options
	// Warn tells the user of a sandbox that is missing or weak.
	Warn func(string)

	mu         sync.Mutex
	temp       string
	removeTemp func()
	chosen     string // a backend, in place of that in Options
	probed     bool
	report     sandbox.Report
	unusable   error
}

// options returns Options with the session's temporary folder.
func (b *Box) options() (options sandbox.Options, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.temp == "" {
		b.temp, b.removeTemp, err = sandbox.MakeTemp()
	}
	options = b.Options
	options.Temp = b.temp
	options.Type = cmp.Or(b.chosen, options.Type)
	return options, err
}

// usable returns the options of a backend that has been seen to work.
func (b *Box) usable() (sandbox.Options, error) {
	options, err := b.options()
	if err != nil {
		return options, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.probed {
		b.probed = true
		if b.report, b.unusable = confine.Probe(options); b.unusable != nil {
			b.Warn(strings.TrimSpace(fmt.Sprintf("%v, so each command needs approval to run on the host. %s", b.unusable, diag.HintOf(b.unusable))))
		} else if weakness := b.report.Weakness(); weakness != "" {
			b.Warn(fmt.Sprintf("the %s sandbox is partial: %s", b.report.Backend, weakness))
		}
	}
	options.Type = b.report.Backend
	return options, b.unusable
}

func (b *Box) exposesWorkspace() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return confine.ExposesWorkspace(b.report)
}

// Use switches later commands to a backend, if that is seen to work.
func (b *Box) Use(backend string) error {
	options, err := b.options()
	if err != nil {
		return err
	}
	options.Type = backend
	if _, err := confine.Probe(options); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.chosen, b.probed = backend, false
	return nil
}

// Describe says, for a person, what confines commands.
func (b *Box) Describe() string {
	if sandbox.Inside() {
		return "the whole agent runs in one"
	}
	options, err := b.usable()
	if err != nil {
		return err.Error()
	}
	return options.Type
}

// Close removes the temporary folder.
func (b *Box) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.temp != "" {
		b.removeTemp()
	}
}
