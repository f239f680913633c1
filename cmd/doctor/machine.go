package main

import (
	"context"
	"fmt"
	"os/exec"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
	"termlings/lib/team/confine"
	"termlings/lib/team/runtimes"
)

func (c *checkup) checkSandboxes() {
	c.area = "sandboxes"
	empty, remove, err := sandbox.MakeTemp()
	if c.fail(problem, "temporary folder", err) {
		return
	}
	defer remove()
	usable := false
	for _, backend := range sandbox.Backends() {
		report, err := confine.Probe(sandbox.Options{Type: backend, Dir: empty, Home: empty, Own: true})
		switch {
		case len(report.Skipped) > 0:
			c.add(warning, backend, report.Skipped[0].Reason, report.Skipped[0].Hint)
		case c.fail(problem, backend, err):
		case len(report.Unenforced) == 0:
			c.add(fine, backend, "works, and enforces the whole policy", "")
		case usable:
			c.add(fine, backend, "works as a fallback, and enforces less", "")
		default:
			c.add(warning, backend, "works, but "+report.Weakness(), "termlings-security(7) says what that means")
		}
		usable = usable || err == nil
	}
	if !usable {
		c.add(problem, "agents", "no sandbox works here, so spawn refuses to start them", "mend one of the above, or give spawn --no-sandbox")
	}
}

func (c *checkup) checkRuntimes() {
	c.area = "runtimes"
	for _, runtime := range runtimes.All() {
		if runtime.Name == runtimes.Builtin {
			continue
		}
		if !runtime.Installed() {
			c.add(fine, runtime.Name, "absent; npm has it as "+runtime.Package, "")
			continue
		}
		ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
		cmd := exec.CommandContext(ctx, runtime.Name, "--version")
		cmd.WaitDelay = time.Second
		output, _, err := disk.Document.Run(cmd)
		cancel()
		version := text.Cut(text.Line(string(output)), 80)
		switch order, isNumber := runtime.CompareVersion(version); {
		case err != nil:
			c.add(problem, runtime.Name, fmt.Sprintf("it is installed, but '%s --version' fails: %v", runtime.Name, err), "install it again")
		case isNumber && order > 0:
			c.add(warning, runtime.Name, version+" is newer than any that termlings has been tested with",
				"if its state or mail goes wrong, update termlings or run 'npm install --global "+runtime.Package+"@"+runtime.Tested+"'")
		case isNumber && order == 0:
			c.add(fine, runtime.Name, version, "")
		default:
			c.add(fine, runtime.Name, version+"; mail delivery is tested with "+runtime.Tested, "")
		}
	}
}
