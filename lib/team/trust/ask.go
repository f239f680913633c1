package trust

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// Ensure is [Require] that first puts the question to an operator at a terminal.
func Ensure(ws workspace.Dir) error { return askIfNeeded(ws, Require(ws)) }

func askIfNeeded(ws workspace.Dir, err error) error {
	if !errors.Is(err, ErrUntrusted) || !cli.Interactive() || roster.CallerIsAgent() {
		return err
	}
	s, err := Inspect(ws)
	if err != nil {
		return err
	}
	return s.Ask()
}

// Ask shows what is pending on standard error, and accepts it if the operator says yes.
func (s Status) Ask() error {
	if err := s.Acceptable(); err != nil {
		return err
	}
	fmt.Fprint(os.Stderr, s.Describe())
	yes, err := cli.Confirm("Trust this workspace?", false)
	if err != nil || !yes {
		return cmp.Or(err, s.Err())
	}
	return s.Accept()
}

// Describe returns what is pending or, if nothing is, what is trusted.
func (s Status) Describe() string {
	var out strings.Builder
	name := visible(string(s.Workspace))
	shown := set(s.Pending)
	switch {
	case s.Trusted:
		fmt.Fprintf(&out, "%s is trusted to run and grant this:\n", name)
		shown = widenings(nil, s.Capabilities)
	case s.Known:
		fmt.Fprintf(&out, "%s has widened since you trusted it:\n", name)
	default:
		fmt.Fprintf(&out, "%s is not trusted. It would start agents on your\naccounts, deliver the mail and run the schedules in its store, and obey this:\n", name)
	}
	for i, c := range shown {
		if !slices.ContainsFunc(shown[:i], func(earlier Capability) bool { return earlier.File == c.File }) {
			fmt.Fprintf(&out, "\n%s\n", visible(c.File))
			describeFile(&out, shown.inFile(c.File))
		}
	}
	for _, part := range s.Tracked {
		err := s.Workspace.TrackedError(part)
		fmt.Fprintf(&out, "\n%v;\n%s\n", err, visible(diag.HintOf(err)))
	}
	return out.String() + "\n"
}

func describeFile(out *strings.Builder, capabilities set) {
	var rights []string
	for _, c := range capabilities {
		isOfSoul := strings.HasSuffix(c.File, "/SOUL.md") && !c.isDamage()
		label := visible(c.Key)
		if c.Agent != "" {
			label += " for " + visible(c.Agent)
		}
		switch {
		case isOfSoul && c.Key == agentKey:
			rights = append(rights, "an agent")
		case isOfSoul && c.Key == managesKey:
			rights = append(rights, "may hire and start agents")
		case isOfSoul && c.Key == managerKey:
			rights = append(rights, "reports to "+visible(c.Value))
		case isOfSoul:
			rights = append(rights, c.Value)
		case c.Restricts:
			fmt.Fprintf(out, "  no longer %s: %s\n", label, visible(c.Value))
		default:
			fmt.Fprintf(out, "  %s: %s\n", label, visible(c.Value))
		}
	}
	if len(rights) > 0 {
		fmt.Fprintf(out, "  %s\n", strings.Join(rights, ", "))
	}
}

// visible returns all of s on one line. It spells out what a terminal would obey or
// not show, and counts padding that would push the rest out of sight.
func visible(s string) string {
	const padding = "                "
	if !utf8.ValidString(s) || strings.ContainsFunc(s, func(r rune) bool { return !strconv.IsPrint(r) }) {
		s = strconv.Quote(s)
	}
	var out strings.Builder
	for {
		before, after, isPadded := strings.Cut(s, padding)
		out.WriteString(before)
		if !isPadded {
			return out.String()
		}
		s = strings.TrimLeft(after, " ")
		fmt.Fprintf(&out, " [%d spaces] ", len(padding)+len(after)-len(s))
	}
}
