package page

import (
	"context"

	"termlings/lib/proto/cdp"
)

// A fileField is an input element that takes files.
type fileField struct {
	session  cdp.Session
	params   cdp.Params // that name it
	multiple bool
}

// Upload gives files to a file field, or to the chooser that a click on target opens.
func (t *Tab) Upload(ctx context.Context, target string, paths []string) error {
	defer t.release()
	if err := t.arrive(ctx); err != nil {
		return err
	}
	e, is, err := t.field(ctx, target)
	if err != nil {
		return err
	}
	var field fileField
	if is.Kind == "file" {
		err = e.call(ctx, &e, "control")
		field = fileField{e.frame.session, cdp.Params{"objectId": e.object}, is.Multiple}
	} else {
		field, err = t.openChooser(ctx, target)
	}
	if err != nil {
		return err
	}
	if len(paths) > 1 && !field.multiple {
		return Fault{What: "the field takes only one file"}
	}
	field.params["files"] = paths
	return t.conclude(ctx, func() error { return field.session.Call(ctx, "DOM.setFileInputFiles", field.params, nil) })
}

func (t *Tab) openChooser(ctx context.Context, target string) (field fileField, err error) {
	var opened fileField
	t.locked(func() { t.command.chooser = &opened })
	if err := t.Click(ctx, target); err != nil {
		return field, err
	}
	t.locked(func() { field = opened })
	if field.params == nil {
		return field, Fault{What: "that is no file field, and clicking it opened no file chooser", Hint: "a hidden field can be named by a selector, such as input[type=file]"}
	}
	return field, nil
}
