package page

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
)

// An Expectation is what to wait for. All parts that are given must hold.
type Expectation struct {
	Target string `json:"target"` // a ref or CSS selector that is shown
	Text   string `json:"text"`   // in the page
	URL    string `json:"url"`    // part of the address
	// Gone turns each part into its opposite.
	Gone bool `json:"gone"`
}

// Expect returns once the page is as expected, through any number of loads.
func (t *Tab) Expect(ctx context.Context, want Expectation) error {
	for {
		met, err := t.meets(ctx, want)
		if ctx.Err() != nil && errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
			return Fault{What: "the page did not get to that state in time", Hint: "allow longer with --timeout; " + snapshotHint, Late: true}
		}
		if met && err == nil || err != nil && !refused(err) { // a call is refused while its document goes
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (t *Tab) meets(ctx context.Context, want Expectation) (met bool, err error) {
	defer t.release()
	if err := t.arrive(ctx); err != nil {
		return false, err
	}
	var found []bool
	if want.URL != "" {
		info, infoErr := t.Info(ctx)
		found = append(found, strings.Contains(info.URL, want.URL))
		err = infoErr
	}
	if want.Text != "" {
		content, readErr := t.Read(ctx)
		found = append(found, strings.Contains(squeeze(content.Text), squeeze(want.Text)))
		err = cmp.Or(err, readErr)
	}
	if want.Target != "" {
		shown, findErr := t.shows(ctx, want.Target)
		found = append(found, shown)
		err = cmp.Or(err, findErr)
	}
	return !slices.Contains(found, want.Gone), err
}

func (t *Tab) shows(ctx context.Context, target string) (shown bool, err error) {
	e, err := t.find(ctx, target)
	var fault Fault
	if errors.As(err, &fault) && (fault == errStale || fault.What == noMatch) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	err = e.call(ctx, &shown, "visible")
	return shown, err
}
