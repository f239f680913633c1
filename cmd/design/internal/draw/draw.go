// Package draw has Chromium lay a scene out. A PNG is the browser's own picture,
// and an SVG is written here from what the browser measured.
package draw

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"termlings/cmd/design/internal/scene"
	"termlings/cmd/design/internal/source"
	"termlings/lib/proto/cdp"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

const patience = 2 * time.Minute

//go:embed measure.js
var measureScript string

// A measure is where the browser put a node, and what it found wrong with it.
type measure struct {
	Box, Content box
	// Spill is how far the text in it reaches out of it.
	Spill float64
	// Undecodable and Ratio, its width over its height, are of an Image.
	Undecodable bool
	Ratio       float64
	// The rest is of a Text.
	Size       float64
	Lines      int
	Runs       []run
	BrokenWord bool
	Missing    []string
}

type box struct{ Left, Top, Right, Bottom float64 }

// A run is text on one line that goes one way.
type run struct {
	Text                  string
	Left, Right, Baseline float64
	RTL                   bool
}

// A Sheet is a scene that has been laid out in a browser of its own.
type Sheet struct {
	ctx      context.Context
	cancel   func()
	browser  *cdp.Browser
	page     cdp.Session
	design   *source.Design
	root     *scene.Node
	measures map[*scene.Node]measure
}

// LayOut starts a browser and lays the scene out, at scale device pixels to each
// of the design's. What does not fit or cannot be drawn goes to the design's
// Issues. Unless there is an error, the sheet must be closed.
func LayOut(d *source.Design, root *scene.Node, scale int) (s *Sheet, err error) {
	s = &Sheet{design: d, root: root, measures: map[*scene.Node]measure{}}
	tooSlow := diag.Hint(errors.New("the browser took more than two minutes"), "use fewer elements or smaller images")
	s.ctx, s.cancel = context.WithTimeoutCause(context.Background(), patience, tooSlow)
	s.browser, err = cdp.Start(s.ctx, cdp.Options{Args: []string{
		"--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server", // it has no reason to reach anything
		"--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup", // pages of its own, which only slow its start
		"--force-color-profile=srgb", "--font-render-hinting=none", "--disable-lcd-text", "--disable-gpu", "--hide-scrollbars",
	}})
	if err != nil {
		s.cancel()
		return nil, err
	}
	if err := s.load(scale); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close ends the browser.
func (s *Sheet) Close() {
	s.browser.Close()
	s.cancel()
}

func (s *Sheet) load(scale int) (err error) {
	if s.page, err = s.browser.NewPage(s.ctx); err != nil {
		return err
	}
	var frames struct {
		FrameTree struct{ Frame struct{ ID string } }
	}
	if err := cmp.Or(
		s.page.Call(s.ctx, "Emulation.setDeviceMetricsOverride", cdp.Params{"width": s.design.Width, "height": s.design.Height, "deviceScaleFactor": scale, "mobile": false}, nil),
		s.page.Call(s.ctx, "Emulation.setDefaultBackgroundColorOverride", cdp.Params{"color": cdp.Params{"r": 0, "g": 0, "b": 0, "a": 0}}, nil),
		s.page.Call(s.ctx, "Page.getFrameTree", nil, &frames),
	); err != nil {
		return err
	}
	if err := s.page.Call(s.ctx, "Page.setDocumentContent", cdp.Params{"frameId": frames.FrameTree.Frame.ID, "html": page(s.design, s.root)}, nil); err != nil {
		return err
	}
	var measures []measure
	if err := s.page.Evaluate(s.ctx, measureScript, &measures); err != nil {
		return err
	}
	for n := range s.root.All() {
		if len(measures) == 0 {
			return fmt.Errorf("the browser did not lay out %q", n.ID)
		}
		s.measures[n] = measures[0]
		report(&s.design.Issues, n, measures[0])
		measures = measures[1:]
	}
	return nil
}

func report(issues *source.Issues, n *scene.Node, m measure) {
	advice := "shorten it, make room, or add fitText"
	if n.Fit != nil {
		advice = "shorten it, make room, or lower the min of fitText"
	}
	if m.Undecodable {
		issues.Errorf(n.Line, "the image of %q is damaged, or too large to decode", n.ID)
	}
	if m.Spill > 0 {
		issues.Warnf(n.Line, "text overflows %q by %.0f px; %s", n.ID, math.Ceil(m.Spill), advice)
	}
	if m.BrokenWord {
		issues.Warnf(n.Line, "a word in %q is broken, being wider than a line; %s", n.ID, advice)
	}
	if n.Fit != nil && n.Fit.MaxLines > 0 && m.Lines > n.Fit.MaxLines {
		issues.Warnf(n.Line, "%q takes %s, and its maxLines is %d; %s", n.ID, text.Count(m.Lines, "line"), n.Fit.MaxLines, advice)
	}
	if len(m.Missing) > 0 {
		issues.Warnf(n.Line, "no installed font has %s, in %q; install one that does (Debian: fonts-noto-core, fonts-noto-cjk, fonts-noto-color-emoji)", name(m.Missing), n.ID)
	}
}

// name gives the code points of the first few characters.
func name(characters []string) string {
	const shown = 5
	var names []string
	for _, r := range strings.Join(characters[:min(len(characters), shown)], "") {
		names = append(names, fmt.Sprintf("%#U", r))
	}
	if len(characters) > shown {
		names = append(names, fmt.Sprintf("or %d more", len(characters)-shown))
	}
	return strings.Join(names, ", ")
}

// PNG returns the browser's picture.
func (s *Sheet) PNG() ([]byte, error) {
	var shot struct{ Data []byte }
	err := s.page.Call(s.ctx, "Page.captureScreenshot", cdp.Params{"format": "png"}, &shot)
	return shot.Data, err
}
