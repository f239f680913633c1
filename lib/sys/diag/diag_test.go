package diag

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"
	"testing"
)

func capture(t *testing.T) *[]string {
	var lines []string
	Divert(func(line string) { lines = append(lines, line) })
	t.Cleanup(func() { Divert(nil) })
	return &lines
}

func TestReport(t *testing.T) {
	full := &fs.PathError{Op: "write", Path: "f", Err: syscall.ENOSPC}
	for _, c := range []struct {
		err  error
		want []string
	}{
		{errors.New("plain"), []string{"plain"}},
		{fmt.Errorf("outer: %w", Hint(errors.New("inner"), "do %d", 1)), []string{"outer: inner", "hint: do 1"}},
		{Hint(Hint(errors.New("x"), "near"), "far"), []string{"x", "hint: far"}},
		{full, []string{full.Error(), "hint: free some disk space and try again"}},
		{At("100%.md", 3, "bad %q", "k"), []string{`100%.md:3: bad "k"`, "hint: mend that line or restore the file; it was left as it is"}},
		{Unknown("agent", "grwoth", []string{"pm", "growth"}, "list"), []string{`no agent named "grwoth"`, `hint: did you mean "growth"?`}},
		{Unknown("agent", "zed", []string{"pm"}, "100% unknown"), []string{`no agent named "zed"`, "hint: 100% unknown"}},
		{errors.New("\x1b[2Jgone\n"), []string{"␛[2Jgone"}},
	} {
		lines := capture(t)
		Report(c.err)
		if !slices.Equal(*lines, c.want) {
			t.Errorf("got %q, want %q", *lines, c.want)
		}
	}
}

func TestAHintKeepsTheCause(t *testing.T) {
	if Hint(nil, "x") != nil {
		t.Error("a hint made an error of nil")
	}
	if !errors.Is(At("f", 1, "read: %w", fs.ErrExist), fs.ErrExist) {
		t.Error("the cause was lost")
	}
}

func TestAWarningIsGivenOnce(t *testing.T) {
	lines := capture(t)
	state.warned = nil
	for _, name := range []string{"a", "b", "a"} {
		Warnf("about %s", name)
	}
	if want := []string{"warning: about a", "warning: about b"}; !slices.Equal(*lines, want) {
		t.Errorf("got %q, want %q", *lines, want)
	}
}
