package teamtabs

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"termlings/cmd/console/internal/code"
	"termlings/cmd/console/internal/tty"
	"termlings/cmd/console/internal/ui"
	"termlings/lib/app/landings"
	"termlings/lib/app/overview"
	"termlings/lib/sys/git"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/text"
)

// longestPatch bounds what is drawn of a diff, in bytes.
const longestPatch = 1 << 20

var verdicts = []string{"Approve", "Reject"}

const (
	undecided = -1
	approving = 0
	rejecting = 1
)

// A diffPane fills a tab with a diff. For a landing in review, it offers to approve or
// reject. A tool reads the diff, and it is laid out, off the loop.
type diffPane struct {
	*Team
	title string
	tool  []string
	// landing is the id of the one that is shown, if one is.
	landing string

	stopLoading func()
	loading     bool
	loaded      shownDiff
	err         error
	rows        []ui.Line
	width       int // that rows are, or are being, laid out for
	first, page int

	verdict int
	form    *form
	decided bool
}

// A shownDiff is the JSON of 'land show' or 'checkout diff'.
type shownDiff struct {
	landings.Landing
	Patch string `json:"patch"`
}

func (t *Team) showCheckout(a overview.Agent) *diffPane {
	p := &diffPane{Team: t, title: "What " + a.Name + " has not landed", tool: []string{"checkout", "diff", "--json", "--agent=" + a.Agent}}
	p.load()
	return p
}

func (t *Team) showLanding(id string) *diffPane {
	p := &diffPane{Team: t, title: id, tool: []string{"land", "show", "--json", "--", id}, landing: id}
	p.load()
	return p
}

func (p *diffPane) load() {
	ctx, stop := context.WithCancel(p.ctx)
	p.stopLoading = stop
	p.loading = true
	p.rows = nil
	p.verdict = undecided
	p.app.Go(func() {
		defer stop()
		var shown shownDiff
		output, err := p.callTool(ctx, p.tool[0], p.tool[1:]...)
		if err == nil {
			err = jsonx.Unmarshal(output, &shown)
		}
		p.app.Post(func() {
			p.loading = false
			p.loaded = shown
			p.err = err
			p.width = 0
		})
	})
}

// inReview reports whether there is a verdict to give on what is in view.
func (p *diffPane) inReview() bool {
	return p.rows != nil && p.err == nil && p.loaded.State == landings.InReview
}

// keepCurrent reads a landing again once it has changed, so that no verdict is given
// on guarded paths or commits that were not shown.
func (p *diffPane) keepCurrent() {
	for _, l := range slices.Concat(p.view.Landings, p.view.Recent) {
		if l.ID == p.landing && !p.loading && p.err == nil && l.UpdatedAt > p.loaded.UpdatedAt {
			p.load()
		}
	}
}

// press returns the pane, or nil once it has closed.
func (p *diffPane) press(key tty.Key) *diffPane {
	p.keepCurrent()
	steps := map[string]int{"up": -1, "down": 1, "wheelup": -3, "wheeldown": 3, "pgup": -p.page, "pgdn": p.page, " ": p.page, "home": -len(p.rows), "end": len(p.rows)}
	switch name := key.Name; {
	case p.form != nil:
		p.form = p.form.press(key)
	case name == "esc", name == "q", name == "ctrl+c":
		p.stopLoading()
		return nil
	case steps[name] != 0:
		p.first += steps[name]
	case !p.inReview():
	case name == "left", name == "a":
		p.verdict = approving
	case name == "right", name == "r":
		p.verdict = rejecting
	case name == "enter" && p.verdict == approving:
		p.runTool("land", "approve", "--no-wait", "--", p.landing)
		return nil
	case name == "enter" && p.verdict == rejecting:
		p.form = p.rejectForm()
	}
	if p.decided {
		return nil
	}
	return p
}

func (p *diffPane) rejectForm() *form {
	why := textField("Why", "", "what its author should know")
	return newForm("Reject", []*field{why}, func() error {
		if strings.Trim(why.value(), "-") == "" {
			return errors.New("the author needs a reason")
		}
		p.runTool("land", "reject", "--", p.landing, why.value())
		p.decided = true
		return nil
	})
}

func (p *diffPane) draw(width, height int) (frame ui.Frame) {
	p.keepCurrent()
	if !p.loading && p.width != width {
		p.layOut(width)
	}
	bottom := p.footer(width, height)
	p.page = max(height-len(bottom.Lines)-1, 0)
	p.first = max(min(p.first, len(p.rows)-p.page), 0)
	last := min(p.first+p.page, len(p.rows))
	var place ui.Line
	if p.page < len(p.rows) {
		place = muted(fmt.Sprintf("%d-%d of %d", p.first+1, last, len(p.rows)))
	}
	title := p.title
	if l := p.loaded.Landing; l.ID != "" {
		title = fmt.Sprintf("%s of %s for %s · %s", text.Count(len(l.Commits), "commit"), p.nameOf(l.Agent), l.Target,
			p.landingState(overview.Landing{State: l.State, Reviewer: l.Reviewer, DryRun: l.DryRun}))
	}
	if height > len(bottom.Lines) {
		frame.Add(titledRule(ui.Text(text.Line(title), ui.Style{Bold: true}), place, width))
	}
	if p.rows == nil && p.page > 0 {
		frame.Add(muted(" Reading the diff…"))
	}
	frame.Add(p.rows[p.first:last]...)
	frame.Fill(height - len(bottom.Lines))
	frame.AddFrame(bottom)
	return frame
}

func (p *diffPane) footer(width, height int) (frame ui.Frame) {
	if p.form != nil {
		return p.form.draw(width, height)
	}
	hints := []string{"↑↓", "scroll", "esc", "back"}
	line := ui.Plain(" ")
	if p.inReview() {
		for i, verdict := range verdicts {
			button := ui.Text("  "+verdict+"  ", ui.Style{Bold: true})
			if i == p.verdict {
				button = ui.Text("[ "+verdict+" ]", ui.Style{Fg: ui.Accent, Bold: true, Inverse: true})
			}
			line = ui.Join(line, button, ui.Plain("  "))
		}
		hints = append([]string{"←→", "choose", "enter", "confirm"}, hints...)
	}
	if height > 4 {
		frame.Add(rule(width))
	}
	frame.Add(ui.Join(line, ui.Hints(width-line.Width(), hints...)).Cut(width))
	return frame
}

func (p *diffPane) layOut(width int) {
	p.width = width
	shown, err := p.loaded, p.err
	p.app.Go(func() {
		inner := max(width-2, 1)
		rows := landingNotes(shown.Landing, inner)
		if rows != nil {
			rows = append(rows, nil)
		}
		rows = append(rows, patchRows(shown.Patch, inner)...)
		if err != nil {
			rows = ui.Paragraphs(err.Error(), ui.Fg(ui.Bad), inner)
		}
		rows = ui.Indent(rows, ui.Plain(" "), ui.Plain(" "))
		p.app.Post(func() {
			if p.width == width && !p.loading && p.loaded.UpdatedAt == shown.UpdatedAt {
				p.rows = rows
			}
		})
	})
}

func landingNotes(l landings.Landing, width int) (rows []ui.Line) {
	if len(l.Guarded) > 0 {
		rows = guardedWarning(l.Guarded).Wrap(width)
	}
	add := func(note string, style ui.Style) {
		if note != "" {
			rows = append(rows, ui.Paragraphs(note, style, width)...)
		}
	}
	add(l.Reason, ui.Fg(ui.Warn))
	add(strings.Join(l.Files, ", "), ui.Fg(ui.Warn))
	add(strings.TrimSpace(l.Output), ui.Style{})
	if l.Checked.Commit != "" {
		add("✓ '"+l.Checked.Command+"' passed.", ui.Fg(ui.Good))
	}
	for _, approval := range l.Approvals {
		add("✓ Approved by "+approval.By+".", ui.Fg(ui.Good))
	}
	return rows
}

// patchRows draws the output of git diff, or of git log with patches. Git indents
// messages and marks the lines of files, so neither can pass for a heading.
func patchRows(patch string, width int) (rows []ui.Line) {
	if strings.TrimSpace(patch) == "" {
		return []ui.Line{muted("There are no changes to show.")}
	}
	if len(patch) > longestPatch {
		warning := ui.Paragraphs("Only the first megabyte of this diff is here. 'termlings land show' and 'termlings checkout diff' print all of one.", ui.Bold(ui.Warn), width)
		return slices.Concat(warning, patchRows(patch[:longestPatch], width), warning)
	}
	var diff []string
	atSubject := false
	for line := range strings.SplitSeq(strings.TrimSuffix(patch, "\n"), "\n") {
		switch {
		case strings.HasPrefix(line, "commit "):
			rows = append(rows, code.Patch(diff, width)...)
			rows = append(rows, nil, muted("commit "+git.Short(strings.TrimPrefix(line, "commit "))))
			diff = nil
			atSubject = true
		case line == "", isPlainIndex(line):
		case diff != nil:
			diff = append(diff, line)
		case strings.HasPrefix(line, "diff "):
			rows = append(rows, nil)
			diff = []string{line}
		case strings.HasPrefix(line, "    "):
			rows = append(rows, ui.Text(line[4:], ui.Style{Bold: atSubject}).Wrap(width)...)
			atSubject = false
		case strings.HasPrefix(line, " "): // the count of each file's lines
			rows = append(rows, muted(line[1:]).Cut(width))
		}
	}
	rows = append(rows, code.Patch(diff, width)...)
	if len(rows) > 0 && rows[0] == nil {
		return rows[1:]
	}
	return rows
}

// isPlainIndex spares the line that says that a changed path is a link or a submodule.
func isPlainIndex(line string) bool {
	return strings.HasPrefix(line, "index ") && !strings.HasSuffix(line, " "+git.Link) && !strings.HasSuffix(line, " "+git.Submodule)
}

// callTool returns what a tool prints, or its messages as the error.
func (t *Team) callTool(ctx context.Context, name string, args ...string) ([]byte, error) {
	path, err := libexec.Path(name)
	if err != nil {
		return nil, err
	}
	var said strings.Builder
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.Dir = t.ws.Project()
	cmd.Stderr = &said
	output, err := cmd.Output()
	if err != nil && said.Len() > 0 {
		err = errors.New(strings.ReplaceAll(strings.TrimSpace(said.String()), "termlings "+name+": ", ""))
	}
	return output, err
}
