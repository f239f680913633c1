package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"termlings/lib/proto/cdp"
	"termlings/lib/sys/text"
)

type point struct{ X, Y float64 }

// traits say what an element is.
type traits struct {
	// Kind is text, select, value (a date, colour or range), file, none, or other
	// for what may take keys.
	Kind                         string
	Disabled, ReadOnly, Multiple bool
	// Scheme and Download describe the link that it is in.
	Scheme   string
	Download bool
}

const covered = "the element is covered"

var errDisabled = Fault{What: "the element is disabled", Hint: snapshotHint}

// An aim is where to click, or why there is no such place.
type aim struct {
	point
	Hidden, Moving bool
	Cover          string
}

// Click clicks the element with a ref or CSS selector, and waits for the page.
func (t *Tab) Click(ctx context.Context, target string) error {
	defer t.release()
	at, err := t.pointAt(ctx, target, true)
	if err != nil {
		return err
	}
	return t.conclude(ctx, func() error {
		return cmp.Or(t.mouse(ctx, at, cdp.Params{"type": "mousePressed", "button": "left", "buttons": 1, "clickCount": 1}),
			t.mouse(ctx, at, cdp.Params{"type": "mouseReleased", "button": "left", "clickCount": 1}))
	})
}

// Hover leaves the pointer on an element, and waits for the page.
func (t *Tab) Hover(ctx context.Context, target string) error {
	defer t.release()
	if _, err := t.pointAt(ctx, target, false); err != nil {
		return err
	}
	return t.Settle(ctx)
}

func (t *Tab) pointAt(ctx context.Context, target string, toClick bool) (at point, err error) {
	if err := t.arrive(ctx); err != nil {
		return at, err
	}
	e, err := t.find(ctx, target)
	if err != nil {
		return at, err
	}
	if at, err = e.reach(ctx, toClick); err != nil {
		return at, t.pointOut(ctx, err)
	}
	t.locked(func() { t.pointer = at })
	return at, t.mouse(ctx, at, cdp.Params{"type": "mouseMoved"})
}

func (t *Tab) mouse(ctx context.Context, at point, event cdp.Params) error {
	event["x"], event["y"] = at.X, at.Y
	return t.session.Call(ctx, "Input.dispatchMouseEvent", event, nil)
}

// Scroll brings an element into view, or goes up, down, left, right, to the top or
// to the bottom: by that many pixels, or for 0 by most of what is shown.
func (t *Tab) Scroll(ctx context.Context, where string, pixels int) error {
	defer t.release()
	err := t.arrive(ctx)
	var e element
	switch {
	case err != nil:
	case slices.Contains([]string{"up", "down", "left", "right", "top", "bottom"}, where):
		var at point
		t.locked(func() { at = t.pointer })
		err = t.top().call(ctx, nil, "scroll", where, pixels, at.X, at.Y)
	default:
		if e, err = t.find(ctx, where); err == nil {
			err = e.call(ctx, nil, "reveal")
		}
	}
	if err != nil {
		return err
	}
	return t.Settle(ctx)
}

// pointOut adds the frontmost controls to the error for a covered element. A
// banner comes last in its page, so a snapshot may be cut long before it.
func (t *Tab) pointOut(ctx context.Context, err error) error {
	const most = 8
	var fault Fault
	if !errors.As(err, &fault) || fault.What != covered {
		return err
	}
	items, _ := t.survey(ctx) // without them the error still holds
	front := floating(items, 0)
	slices.SortStableFunc(front, func(a, b float) int { return b.layer - a.layer })
	var names []string
	for _, it := range front[:min(len(front), most)] {
		n := it.line(0)
		names = append(names, fmt.Sprintf("%s %s %q", n.Ref, n.Role, Shorten(n.Text, 40)))
	}
	if len(names) > 0 {
		fault.Hint = "close what covers it; in front of the page are " + strings.Join(names, ", ")
	}
	return fault
}

// A float is a control in something that is fixed to the window.
type float struct {
	*item
	layer int
}

// floating takes the layer of the frame that items are in, if that floats.
func floating(items []*item, outer int) (found []float) {
	for _, it := range items {
		layer := cmp.Or(outer, it.dom.layer)
		if it.Interactive && layer > 0 {
			found = append(found, float{it, layer})
		}
		if it.Role != "iframe" {
			layer = outer
		}
		found = append(found, floating(it.children, layer)...)
	}
	return found
}

func (is traits) refusesClick() error {
	switch {
	case is.Kind == "file":
		return errChooser
	case is.Download:
		return ErrDownload
	case is.Kind == "select":
		return Fault{What: "a list of options is not clicked", Hint: "choose one with: termlings browser type REF 'its label'"}
	case !slices.Contains([]string{"", "http:", "https:", "about:", "javascript:"}, is.Scheme): // the last is the page's own script
		return Fault{What: "the link does not lead to a web page", Detail: Shorten(is.Scheme, 30)}
	}
	return nil
}

// reach returns a point of the window at which a click reaches e. It gives a
// spinner or an animation a little time to get out of the way.
func (e element) reach(ctx context.Context, toClick bool) (point, error) {
	// A bar that stays in view may cover one of these places, but not all.
	places := []string{"", "center", "end", "start"}
	for deadline, try := time.Now().Add(lingering/2), 0; ; try++ {
		var is traits
		var connected bool
		if err := cmp.Or(e.call(ctx, &connected, "connected"), e.call(ctx, &is, "traits")); err != nil {
			return point{}, err
		} else if !connected {
			return point{}, errStale
		}
		if !toClick {
			is = traits{} // anything can be pointed at
		}
		if err := is.refusesClick(); err != nil {
			return point{}, err
		}
		a, err := e.aim(ctx, places[try%len(places)])
		last := try >= len(places) && time.Now().After(deadline)
		switch {
		case err != nil:
			return point{}, err
		case !is.Disabled && !a.Hidden && a.Cover == "" && (!a.Moving || last):
			return a.point, nil
		case !last:
			time.Sleep(20 * time.Millisecond)
		case is.Disabled:
			return point{}, errDisabled
		case a.Hidden:
			return point{}, Fault{What: "the element is not visible", Hint: snapshotHint}
		default:
			return point{}, Fault{What: covered, Detail: Shorten(text.Line(a.Cover), maxText), Hint: "close what covers it; " + snapshotHint}
		}
	}
}

func (e element) aim(ctx context.Context, place string) (a aim, err error) {
	err = e.call(ctx, &a, "aim", place)
	for host := e.frame.host; err == nil && host != nil && !a.Hidden && a.Cover == ""; host = host.frame.host {
		if e, err = host.element(ctx); err == nil {
			err = e.call(ctx, &a, "outward", a.X, a.Y)
		}
	}
	return a, err
}
