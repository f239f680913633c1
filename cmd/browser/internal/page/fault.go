package page

import (
	"context"
	"errors"
	"strings"

	"termlings/lib/proto/cdp"
	"termlings/lib/sys/diag"
)

// A Fault is why a command failed. Only Detail may hold what a page or a caller
// wrote, so What alone is fit for a log.
type Fault struct {
	What   string `json:"what"`
	Detail string `json:"detail,omitempty"`
	Hint   string `json:"hint,omitempty"`
	// Late is whether time ran out.
	Late bool `json:"late,omitempty"`
}

func (f Fault) Error() string {
	if f.Detail == "" {
		return f.What
	}
	return f.What + ": " + f.Detail
}

const (
	navigateHint = "load a page with 'termlings browser navigate URL'"
	snapshotHint = "'termlings browser snapshot --tree' shows what is there now"
)

var (
	errStale   = Fault{What: "the ref is not on this page any more, or never was", Hint: snapshotHint}
	errChooser = Fault{What: "that opens a file chooser", Hint: "give it files with 'termlings browser upload TARGET FILE'"}
)

// The faults after which a tab may be of no more use.
var (
	ErrDownload = Fault{What: "that starts a download, and downloads are switched off", Hint: "fetch the file from your own shell"}
	ErrLocal    = Fault{What: "the tab shows a page that is not on the web, which agents may not read or drive", Hint: navigateHint}
	ErrHung     = Fault{What: "the page is hung", Late: true}
)

// FaultOf words any error of this package for the caller.
func FaultOf(err error) Fault {
	var fault Fault
	var refusal *cdp.Error
	switch {
	case errors.As(err, &fault):
		return fault
	case errors.Is(err, cdp.ErrEnded):
		return Fault{What: cdp.ErrEnded.Error(), Hint: "start it again with 'termlings browser start'"}
	case errors.Is(err, cdp.ErrCrashed), errors.Is(err, cdp.ErrClosed):
		return Fault{What: err.Error(), Hint: navigateHint}
	case errors.Is(err, context.DeadlineExceeded):
		return Fault{What: "the page did not answer in time", Hint: "allow longer with --timeout, or " + navigateHint, Late: true}
	case errors.As(err, &refusal):
		return Fault{What: "the browser could not do that", Detail: refusal.Error(), Hint: snapshotHint}
	}
	return Fault{What: err.Error(), Hint: diag.HintOf(err)}
}

// without returns err with a typed text taken out of what the page has said.
func without(typed string, err error) error {
	var fault Fault
	if typed == "" || !errors.As(err, &fault) {
		return err
	}
	fault.Detail = strings.ReplaceAll(fault.Detail, typed, "…")
	return fault
}

// refused reports whether the browser answered a call with an error, as it does
// when the document or element has gone meanwhile.
func refused(err error) bool {
	var refusal *cdp.Error
	return errors.As(err, &refusal)
}
