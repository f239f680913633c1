package cli

import (
	"bufio"
	"fmt"
	"os"
	"reflect"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/text"
)

// A Call is one run of an action: what was asked for, and where results go.
// Messages for the user go through package diag.
type Call struct {
	// JSON is whether --json was given.
	JSON bool

	out *bufio.Writer
}

// IsTerminal reports whether file is a terminal.
func IsTerminal(file *os.File) bool {
	if relay != nil {
		return file == os.Stdin && relay.Terminal
	}
	return term.IsTerminal(int(file.Fd()))
}

// Write adds bytes to standard output as they are, for output that is data
// and not a report.
func (c *Call) Write(p []byte) (int, error) { return c.out.Write(p) }

// Flush writes what is buffered. [Main] does so at the end.
func (c *Call) Flush() error { return c.out.Flush() }

// Print prints the result of an action: v under --json, or else whatever
// forPeople prints.
func (c *Call) Print(v any, forPeople func()) error {
	if c.JSON {
		return c.PrintJSON(v)
	}
	forPeople()
	return nil
}

// Done is [Call.Print] for a result that people read as one line.
func (c *Call) Done(v any, format string, args ...any) error {
	return c.Print(v, func() { c.Printf(format+"\n", args...) })
}

// PrintJSON prints v as indented JSON.
func (c *Call) PrintJSON(v any) error {
	data, err := jsonx.Indent(v)
	if err == nil {
		_, err = c.Write(data)
	}
	return err
}

// Stream prints one item of a stream at once: v as a JSON line under --json,
// or else whatever forPeople prints.
func (c *Call) Stream(v any, forPeople func()) error {
	if !c.JSON {
		forPeople()
		return c.Flush()
	}
	line, err := jsonx.Marshal(v)
	if err != nil {
		return err
	}
	c.Write(append(line, '\n')) // Flush reports the error
	return c.Flush()
}

// EndWithReader ends a tool that follows something as soon as its output has
// no reader, and not only at its next line.
func EndWithReader() {
	go func() {
		stdout := []unix.PollFd{{Fd: 1}}
		for _, err := unix.Poll(stdout, -1); err == unix.EINTR; {
			_, err = unix.Poll(stdout, -1)
		}
		if stdout[0].Revents&unix.POLLERR != 0 {
			os.Exit(0)
		}
	}()
}

// Printf prints for people. Whatever args hold, none of it reaches the
// terminal as a control sequence.
func (c *Call) Printf(format string, args ...any) {
	shown := make([]any, len(args))
	for i, arg := range args {
		switch styled, isStyled := arg.(Styled); {
		case isStyled:
			shown[i] = styled.paint(text.Safe(styled.text))
		case arg == nil || isNumber(arg):
			shown[i] = arg
		default:
			shown[i] = text.Safe(fmt.Sprint(arg))
		}
	}
	fmt.Fprintf(c.out, format, shown...)
}

func isNumber(arg any) bool {
	v := reflect.ValueOf(arg)
	return v.CanInt() || v.CanUint() || v.CanFloat() || v.Kind() == reflect.Bool
}

// Styled is text for [Call.Printf] or [Call.Table] that has a colour on a
// terminal, unless NO_COLOR is set.
type Styled struct {
	text, sgr string
	right     bool
}

// Bold marks a heading or a name.
func Bold(s string) Styled { return Styled{text: s, sgr: "1"} }

// Dim marks a detail.
func Dim(s string) Styled { return Styled{text: s, sgr: "2"} }

// Good marks success, in green.
func Good(s string) Styled { return Styled{text: s, sgr: "32"} }

// Notice marks what needs attention, in yellow.
func Notice(s string) Styled { return Styled{text: s, sgr: "33"} }

// Bad marks failure, in red.
func Bad(s string) Styled { return Styled{text: s, sgr: "31"} }

// Right aligns a table cell as a number is aligned.
func Right(s string) Styled { return Styled{text: s, right: true} }

// Colored reports whether standard output may have colour.
func Colored() bool { return useColour() }

var useColour = sync.OnceValue(func() bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && IsTerminal(os.Stdout)
})

func (s Styled) paint(safe string) string {
	if s.sgr == "" || safe == "" || !useColour() {
		return safe
	}
	return "\x1b[" + s.sgr + "m" + safe + "\x1b[m"
}

// Table prints rows in columns aligned by display cells, each cell on one
// line. Numbers go to the right. The header may be nil.
func (c *Call) Table(header []string, rows [][]any) {
	table := make([][]Styled, 0, len(rows)+1)
	for _, row := range rows {
		cells := make([]Styled, len(row))
		for i, value := range row {
			cells[i] = cell(value)
		}
		table = append(table, cells)
	}
	if header != nil && len(table) > 0 {
		titles := make([]Styled, len(header))
		for i, title := range header {
			titles[i] = Styled{title, "2", i < len(table[0]) && table[0][i].right}
		}
		table = append([][]Styled{titles}, table...)
	}
	var widths []int
	for _, row := range table {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], text.Width(cell.text))
		}
	}
	for _, row := range table {
		var line strings.Builder
		for i, cell := range row {
			gap := strings.Repeat(" ", widths[i]-text.Width(cell.text))
			if cell.right {
				line.WriteString(gap + cell.paint(cell.text) + "  ")
			} else {
				line.WriteString(cell.paint(cell.text) + gap + "  ")
			}
		}
		c.out.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
}

func cell(value any) Styled {
	styled, isStyled := value.(Styled)
	if !isStyled && value != nil {
		styled = Styled{text: fmt.Sprint(value), right: isNumber(value)}
	}
	styled.text = text.Line(styled.text)
	return styled
}

// Clock writes a stored time, in milliseconds, in the local zone.
func Clock(ms int64) string { return time.UnixMilli(ms).Format("2006-01-02 15:04") }

// Span writes a length of time in its largest unit: 45s, 12m, 3h, 2d.
func Span(d time.Duration) string {
	d = d.Abs()
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", d/time.Hour)
	}
	return fmt.Sprintf("%dd", d/(24*time.Hour))
}

// PrintVersion answers a -version flag.
func (c *Call) PrintVersion() error {
	return c.Done(struct {
		Version string `json:"version"`
	}{libexec.Version()}, "termlings %s", libexec.Version())
}
