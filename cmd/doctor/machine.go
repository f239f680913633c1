package main

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"termlings/lib/limit"
	"termlings/lib/sandbox"
	"termlings/lib/text"
)

func (c *checkup) checkSandboxes() {
	c.area = "sandboxes"
	usable := false
	for _, backend := range sandbox.Backends() {
		report, err := sandbox.Probe(sandbox.Options{Type: backend})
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
	for _, runtime := range []struct{ name, tested, source string }{
		{"claude", "2.1.358", "@anthropic-ai/claude-code"},
		{"codex", "0.177.3", "@openai/codex"},
	} {
		if _, err := exec.LookPath(runtime.name); err != nil {
			c.add(warning, runtime.name, "not installed", "npm install --global "+runtime.source)
			continue
		}
		ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
		cmd := exec.CommandContext(ctx, runtime.name, "--version")
		cmd.WaitDelay = time.Second
		output, _, err := limit.Document.Run(cmd)
		cancel()
		switch version := text.Cut(text.Line(string(output)), 80); {
		case err != nil:
			c.add(problem, runtime.name, fmt.Sprintf("it is installed, but '%s --version' fails: %v", runtime.name, err), "install it again")
		case strings.Contains(version, runtime.tested):
			c.add(fine, runtime.name, version, "")
		default:
			c.add(fine, runtime.name, version+"; mail delivery is tested with "+runtime.tested, "")
		}
	}
}
