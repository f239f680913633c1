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
	Kind               string
	Disabled, ReadOnly bool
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
	if err := t.arrive(ctx); err != nil {
		return err
	}
	e, err := t.find(ctx, target)
	if err != nil {
		return err
	}
	at, err := e.reach(ctx)
	if err != nil {
		return t.pointOut(ctx, err)
	}
	t.locked(func() { t.pointer = at })
	mouse := func(event cdp.Params) error {
		event["x"], event["y"] = at.X, at.Y
		return t.session.Call(ctx, "Input.dispatchMouseEvent", event, nil)
	}
	if err := mouse(cdp.Params{"type": "mouseMoved"}); err != nil {
		return err
	}
	return t.conclude(ctx, func() error {
		return cmp.Or(mouse(cdp.Params{"type": "mousePressed", "button": "left", "buttons": 1, "clickCount": 1}),
			mouse(cdp.Params{"type": "mouseReleased", "button": "left", "clickCount": 1}))
	})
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
func (e element) reach(ctx context.Context) (point, error) {
	// A bar that stays in view may cover one of these places, but not all.
	places := []string{"", "center", "end", "start"}
	for deadline, try := time.Now().Add(lingering/2), 0; ; try++ {
		var is traits
		var connected bool
		if err := cmp.Or(e.call(ctx, &connected, "connected"), e.call(ctx, &is, "traits"), is.refusesClick()); err != nil {
			return point{}, err
		} else if !connected {
			return point{}, errStale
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
