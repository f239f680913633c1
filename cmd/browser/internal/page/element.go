package page

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"termlings/lib/proto/cdp"
)

// helpers is an object of functions that run beside a page's own scripts, in a
// world of their own.
//
//go:embed helpers.js
var helpers string

// A frame is a document: that of the tab, or one inside an element of another.
type frame struct {
	tab     *Tab
	id      string
	session cdp.Session
	host    *node
}

// A node names an element for as long as its document lasts.
type node struct {
	frame   *frame
	backend int
}

// An element is a node that scripts can be called on.
type element struct {
	frame  *frame
	object string
}

func (t *Tab) top() *frame { return &frame{tab: t, id: t.ID, session: t.session} }

func (f *frame) within(id string) bool { return f.id == id || f.host != nil && f.host.frame.within(id) }

func (f *frame) world(ctx context.Context) (int, error) {
	var world struct{ ExecutionContextID int }
	err := f.session.Call(ctx, "Page.createIsolatedWorld", cdp.Params{"frameId": f.id, "worldName": "termlings"}, &world)
	return world.ExecutionContextID, err
}

// objects is the group of all handles, which would keep their elements in memory.
const objects = "termlings"

// run calls a helper. A result of type *element takes a handle, and any other the value.
func (f *frame) run(ctx context.Context, params cdp.Params, result any, helper string, args []any) error {
	arguments := make([]cdp.Params, len(args))
	for i, arg := range args {
		arguments[i] = cdp.Params{"value": arg}
	}
	found, wantsHandle := result.(*element)
	params["functionDeclaration"] = "function (...args) { return (\n" + helpers + "\n)." + helper + ".apply(this, args) }"
	params["arguments"] = arguments
	params["awaitPromise"] = true
	params["returnByValue"] = !wantsHandle
	params["objectGroup"] = objects
	var outcome struct {
		Result struct {
			Value    json.RawMessage
			ObjectID string
		}
		ExceptionDetails *struct{ Exception struct{ Description string } }
	}
	switch err := f.session.Call(ctx, "Runtime.callFunctionOn", params, &outcome); {
	case err != nil:
		return err
	case outcome.ExceptionDetails != nil:
		reason, _, _ := strings.Cut(outcome.ExceptionDetails.Exception.Description, "\n")
		return Fault{What: "that cannot be done on this page", Detail: Shorten(reason, 300)}
	case wantsHandle:
		*found = element{f, outcome.Result.ObjectID}
	case result != nil && outcome.Result.Value != nil:
		return json.Unmarshal(outcome.Result.Value, result)
	}
	return nil
}

func (f *frame) call(ctx context.Context, result any, helper string, args ...any) error {
	world, err := f.world(ctx)
	if err != nil {
		return err
	}
	return f.run(ctx, cdp.Params{"executionContextId": world}, result, helper, args)
}

func (e element) call(ctx context.Context, result any, helper string, args ...any) error {
	return e.frame.run(ctx, cdp.Params{"objectId": e.object}, result, helper, args)
}

func (n node) element(ctx context.Context) (element, error) {
	var resolved struct{ Object struct{ ObjectID string } }
	world, err := n.frame.world(ctx)
	if err == nil {
		err = n.frame.session.Call(ctx, "DOM.resolveNode", cdp.Params{"backendNodeId": n.backend, "executionContextId": world, "objectGroup": objects}, &resolved)
	}
	return element{n.frame, resolved.Object.ObjectID}, err
}

// inner returns the frame inside the element that params name, or nil.
func (f *frame) inner(ctx context.Context, params cdp.Params) (*frame, error) {
	var described struct {
		Node struct {
			FrameID       string
			BackendNodeID int
		}
	}
	if err := f.session.Call(ctx, "DOM.describeNode", params, &described); err != nil || described.Node.FrameID == "" || described.Node.FrameID == f.id {
		return nil, err
	}
	inner := &frame{f.tab, described.Node.FrameID, f.session, &node{f, described.Node.BackendNodeID}}
	f.tab.locked(func() {
		if session, remote := f.tab.remote[inner.id]; remote {
			inner.session = session
		}
	})
	// A web page can hold a frame of an extension, such as a password manager.
	var scheme string
	if err := inner.call(ctx, &scheme, "scheme"); err != nil {
		return nil, err
	} else if !slices.Contains([]string{"http:", "https:", "about:", "blob:", "data:", "file:"}, scheme) {
		return nil, Fault{What: "that frame belongs to the browser, not to the page"}
	}
	return inner, nil
}

// briefly bounds the reading of an inner frame, which may hang or crash alone.
// It reports whether read succeeded, and fails only if the whole command must.
func briefly(ctx context.Context, read func(context.Context) error) (bool, error) {
	limited, cancel := context.WithTimeout(ctx, lingering)
	defer cancel()
	return read(limited) == nil, context.Cause(ctx)
}

// Ref returns the number of a ref such as r12 or @r12.
func Ref(target string) (number int, isRef bool) {
	digits, found := strings.CutPrefix(strings.TrimPrefix(target, "@"), "r")
	parsed, err := strconv.ParseUint(digits, 10, 31)
	return int(parsed), found && err == nil
}

const noMatch = "no element matches the selector"

// find returns the element with a ref, or else the first that a CSS selector
// matches, for which it waits a little.
func (t *Tab) find(ctx context.Context, target string) (e element, err error) {
	if number, isRef := Ref(target); isRef {
		return t.findRef(ctx, number)
	}
	var fault Fault
	switch err = t.top().call(ctx, &e, "find", target, lingering.Milliseconds()/2); {
	case errors.As(err, &fault) && strings.HasPrefix(fault.Detail, "SyntaxError"):
		return e, Fault{What: "that is neither a ref nor a CSS selector", Detail: Shorten(target, 200), Hint: snapshotHint}
	case err == nil && e.object == "":
		return e, Fault{What: noMatch, Detail: Shorten(target, 200), Hint: snapshotHint}
	}
	return e, err
}

func (t *Tab) findRef(ctx context.Context, number int) (element, error) {
	var n node
	var known, connected bool
	t.locked(func() { n, known = t.refs[number] })
	if !known {
		return element{}, errStale
	}
	e, err := n.element(ctx)
	if err == nil {
		err = e.call(ctx, &connected, "connected")
	}
	// In a document that has come meanwhile, the same number may name anything.
	t.locked(func() { _, known = t.refs[number] })
	if ctx.Err() == nil && (!known || !connected) {
		return e, errStale
	}
	return e, err
}

// focused returns the element that keys would go to, through any frames.
func (f *frame) focused(ctx context.Context) (e element, err error) {
	if err := f.call(ctx, &e, "focused"); err != nil || e.object == "" {
		return e, err
	}
	inner, err := f.inner(ctx, cdp.Params{"objectId": e.object})
	if err != nil || inner == nil {
		return e, err
	}
	return inner.focused(ctx)
}

// release lets go of the handles of a command.
func (t *Tab) release() {
	t.locked(func() {
		t.session.Send("Runtime.releaseObjectGroup", cdp.Params{"objectGroup": objects})
		for _, session := range t.remote {
			session.Send("Runtime.releaseObjectGroup", cdp.Params{"objectGroup": objects})
		}
	})
}
