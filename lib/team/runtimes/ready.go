package runtimes

import (
	"errors"
	"fmt"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/environ"
)

// ErrNotSetUp is wrapped by the error for a runtime that this user has
// never set up. A sign-in inside one agent's sandbox would serve no other agent.
var ErrNotSetUp = errors.New("has not been set up for this user")

// Check returns what keeps the command from working, with the next step. A program that
// is not installed, or that is no known runtime, has no error here.
func (c Command) Check(env environ.Env) error {
	check := c.Runtime.driver().check
	if check == nil || !c.Runtime.Installed() {
		return nil
	}
	return check(c.Words[1:], env.Plus(c.Env))
}

func notSetUp(name string) error {
	return diag.Hint(fmt.Errorf("%s %w", name, ErrNotSetUp), "run '%s' once by itself and sign in; then start the agents again", name)
}
