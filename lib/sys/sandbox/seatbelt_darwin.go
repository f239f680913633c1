package sandbox

import (
	"errors"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/loopback"
)

const searchOnly = unix.O_RDONLY

// LastStage must begin sandbox-exec's main. Seatbelt needs no such stage.
func LastStage() {}

func backendNamed(name string) backend {
	if name == "seatbelt" {
		return seatbelt{}
	}
	return nil
}

type seatbelt struct{}

func (seatbelt) describe(p *Policy) (Report, error) {
	if !disk.Exists(seatbeltProgram) {
		return Report{}, errors.New(seatbeltProgram + " is missing")
	}
	return p.seatbeltReport(), nil
}

func (s seatbelt) run(p *Policy, j *job) (int, error) {
	const cannotApply = 71 // EX_OSERR, as when Seatbelt is nested
	own, removeTemp, err := p.withTemp()
	if err != nil {
		return 0, err
	}
	defer removeTemp()
	proxyPort, err := j.openGateway(loopback.Loopback{})
	if err != nil {
		return 0, err
	}
	guard := own.newGuard(j, func(path string) bool { return own.accessOf(path) != Writable })
	guard.assumeWrites()
	status, err := own.supervised("seatbelt", j, append(own.seatbeltReport().Argv, "--"), proxyPort, guard, func(int) {})
	if status == cannotApply && j.signals != nil {
		if err := p.probe(s); err != nil {
			return 0, notStarted{err}
		}
	}
	return status, err
}
