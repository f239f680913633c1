package page

import (
	"cmp"
	"context"
	"strings"
	"unicode"

	"termlings/lib/proto/cdp"
)

// longestTyped is the most text that goes key by key, as fields that complete or
// split their input need. Anything longer is inserted whole.
const longestTyped = 200

func (t *Tab) strike(ctx context.Context, k key) error {
	event := cdp.Params{"type": "rawKeyDown", "key": k.name, "code": k.position(), "windowsVirtualKeyCode": k.code, "modifiers": k.modifiers}
	if k.text != "" {
		event["type"], event["text"] = "keyDown", k.text
	}
	if k.name == "Space" {
		event["key"] = " "
	}
	if err := t.session.Call(ctx, "Input.dispatchKeyEvent", event, nil); err != nil {
		return err
	}
	event["type"] = "keyUp"
	delete(event, "text")
	return t.session.Call(ctx, "Input.dispatchKeyEvent", event, nil)
}

func (t *Tab) strikeNamed(ctx context.Context, name string) error {
	k, err := parseChord(name)
	if err != nil {
		return err
	}
	return t.strike(ctx, k)
}

// Press presses a key or chord on whatever has the focus, and waits for the page.
func (t *Tab) Press(ctx context.Context, name string) error {
	defer t.release()
	k, err := parseChord(name)
	if err = cmp.Or(err, t.arrive(ctx)); err != nil {
		return err
	}
	if k.name == "Enter" || k.name == "Space" { // which click
		_, is, err := t.field(ctx, "")
		if err != nil {
			return err
		}
		if err := is.refusesClick(); err != nil && is.Kind != "select" {
			return err
		}
	}
	return t.conclude(ctx, func() error { return t.strike(ctx, k) })
}

// field returns the element with a ref or selector, or without one the focused.
func (t *Tab) field(ctx context.Context, target string) (e element, is traits, err error) {
	if target == "" {
		e, err = t.top().focused(ctx)
	} else {
		e, err = t.find(ctx, target)
	}
	is.Kind = "none"
	if err == nil && e.object != "" {
		err = e.call(ctx, &is, "traits")
	}
	if err == nil && is.Disabled {
		err = errDisabled
	}
	return e, is, err
}

func (e element) focus(ctx context.Context, selectAll bool) error {
	var took bool
	if err := e.call(ctx, &took, "focus", selectAll); err != nil || !took {
		return cmp.Or(err, error(Fault{What: "the element does not take the focus", Hint: "it may be hidden; " + snapshotHint}))
	}
	// The browser learns that keys go to another frame some time after that does.
	for f := e.frame; f.host != nil; f = f.host.frame {
		if err := f.host.frame.call(ctx, nil, "painted"); err != nil {
			return err
		}
	}
	return nil
}

// Focus gives the focus to the element with a ref or CSS selector.
func (t *Tab) Focus(ctx context.Context, target string) error {
	defer t.release()
	if err := t.arrive(ctx); err != nil {
		return err
	}
	e, _, err := t.field(ctx, target)
	if err == nil {
		err = e.focus(ctx, false)
	}
	if err != nil {
		return err
	}
	return t.Settle(ctx)
}

// Type replaces the content of target, or without one types where the focus is.
// In a list of options it chooses one. No error holds what was typed.
func (t *Tab) Type(ctx context.Context, target, typed string, enter bool) (err error) {
	defer func() { t.release(); err = without(typed, err) }()
	if err := t.arrive(ctx); err != nil {
		return err
	}
	e, is, err := t.field(ctx, target)
	if err = cmp.Or(err, is.refusesText(target != "")); err == nil && target != "" {
		err = e.focus(ctx, true)
	}
	switch {
	case err != nil:
	case is.Kind == "select":
		err = e.set(ctx, "choose", typed, Fault{What: "the list has no such option", Hint: snapshotHint})
	case is.Kind == "value":
		err = e.set(ctx, "assign", typed, Fault{What: "the field does not take that value", Hint: "write it as 2026-12-31, 23:59, 2026-12-31T23:59, #ff8800 or a number in range"})
	case typed == "" && target != "":
		err = t.strikeNamed(ctx, "Delete")
	default:
		err = t.write(ctx, typed)
	}
	if err != nil {
		return err
	} else if enter {
		return t.conclude(ctx, func() error { return t.strikeNamed(ctx, "Enter") })
	}
	return t.Settle(ctx)
}

func (is traits) refusesText(named bool) error {
	switch {
	case is.Kind == "file":
		return errChooser
	case is.ReadOnly:
		return Fault{What: "the field is read-only"}
	case is.Kind == "none" && named:
		return Fault{What: "the element takes no text", Hint: "buttons, links and boxes are clicked"}
	case is.Kind == "none":
		return Fault{What: "nothing that takes text has the focus", Hint: "name the field: termlings browser type REF 'text', or --into SELECTOR"}
	}
	return nil
}

func (e element) set(ctx context.Context, helper, value string, refusal Fault) error {
	var took bool
	if err := e.call(ctx, &took, helper, value); err != nil || took {
		return err
	}
	return refusal
}

// write never presses Enter or Tab: in a text they are characters.
func (t *Tab) write(ctx context.Context, typed string) error {
	if len(typed) > longestTyped || strings.ContainsFunc(typed, unicode.IsControl) {
		return t.session.Call(ctx, "Input.insertText", cdp.Params{"text": typed}, nil)
	}
	for _, r := range typed {
		var err error
		switch {
		case r > unicode.MaxASCII:
			err = t.session.Call(ctx, "Input.insertText", cdp.Params{"text": string(r)}, nil)
		case r == ' ' || unicode.IsLetter(r) || unicode.IsDigit(r):
			err = t.strike(ctx, key{name: string(r), text: string(r), code: int(unicode.ToUpper(r))})
		default:
			err = t.strike(ctx, key{name: string(r), text: string(r)})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
