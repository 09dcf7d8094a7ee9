package browser

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
)

// ScriptError is an exception thrown by a script, such as for a bad selector.
type ScriptError string

func (e ScriptError) Error() string { return string(e) }

// Frame is a document with the page script in it. That of the top document, and of each
// frame of another origin than its parent's, also serves the frames of its own origin within it.
type Frame struct {
	// ID is the frame's. Parent serves the element that holds it, and is nil for the top.
	ID     string
	Parent *Frame
	// Sections, InDialog and Box say where that element is in the whole page.
	Sections []string
	InDialog bool
	Box      Box

	tab *tab
	// context and number both name the script's world. Only the first is never used again.
	context string
	number  int
	// known is set once it has been found out whether the script serves, and scanned once its closed roots have been.
	known, serves, scanned bool
	secret                 bool
}

func (t *tab) enter(context any) {
	f := &Frame{ID: get[string](context, "auxData", "frameId"), tab: t, context: get[string](context, "uniqueId"), number: int(get[float64](context, "id"))}
	if t.frames[f.ID] = f; f.ID == t.mainFrame {
		f.known, f.serves, t.document = true, true, int(t.owner.documents.Add(1))
	}
}

func (t *tab) leave(gone func(*Frame) bool) {
	maps.DeleteFunc(t.frames, func(_ string, f *Frame) bool { return gone(f) })
}

// Frames returns the serving frames that are on show, each before those within it.
func (p *Page) Frames(ctx context.Context) ([]*Frame, error) {
	if p.isClosed() && !p.fallBack() {
		return nil, ErrGone
	}
	var top *Frame
	var all []*Frame
	p.locked(func() { top, all = p.frames[p.mainFrame], slices.Collect(maps.Values(p.frames)) })
	if top == nil {
		_, err := p.run(ctx, func() (any, error) { return nil, nil }) // it may have crashed
		return nil, errors.Join(err, ErrNavigated)
	}
	// A frame's world is made after its parent's.
	slices.SortFunc(all, func(a, b *Frame) int { return a.number - b.number })
	for _, f := range all {
		if err := f.explore(ctx); err != nil && (f == top || !errors.Is(err, ErrNavigated)) {
			return nil, err
		}
	}
	return top.withShown(ctx, all)
}

func (f *Frame) withShown(ctx context.Context, all []*Frame) ([]*Frame, error) {
	frames := []*Frame{f}
	if !slices.ContainsFunc(all, func(inner *Frame) bool { return inner.Parent == f }) {
		return frames, nil
	}
	var shown []Frame
	if err := f.Call(ctx, &shown, "frames"); err != nil {
		return nil, err
	}
	for _, place := range shown {
		i := slices.IndexFunc(all, func(inner *Frame) bool { return inner.ID == place.ID && inner.Parent == f })
		if i < 0 || f.tab.refused(place.ID) {
			continue
		}
		inner := all[i]
		inner.Sections, inner.InDialog = slices.Concat(place.Sections, f.Sections), place.InDialog || f.InDialog
		inner.Box = place.Box.MovedBy(f.Box)
		within, err := inner.withShown(ctx, all)
		if err != nil {
			return nil, err
		}
		frames = append(frames, within...)
	}
	return frames, nil
}

// explore finds out, once, what the script cannot: which element holds the frame, and the closed roots that came with its HTML.
func (f *Frame) explore(ctx context.Context) error {
	if !f.known {
		reply, err := f.evaluate(ctx, "roteServes")
		if f.serves = get[bool](reply, "result", "value"); f.serves {
			err = f.findOwner(ctx)
		}
		if err != nil {
			return err
		}
		f.known = true
	}
	if f.scanned {
		return nil
	}
	reply, err := f.evaluate(ctx, "roteDocument()")
	document := get[string](reply, "result", "objectId")
	if document == "" {
		return err
	}
	// The HTML is far cheaper to fetch than the tree.
	if reply, err = f.tab.send(ctx, "DOM.getOuterHTML", map[string]any{"objectId": document, "includeShadowDOM": true}); err == nil &&
		strings.Contains(get[string](reply, "outerHTML"), `shadowrootmode="closed"`) {
		if reply, err = f.tab.send(ctx, "DOM.describeNode", map[string]any{"objectId": document, "depth": -1, "pierce": true}); err == nil {
			err = f.noteRoots(ctx, get[any](reply, "node"))
		}
	}
	f.scanned = err == nil
	return err
}

func (f *Frame) findOwner(ctx context.Context) error {
	var parent string
	f.tab.locked(func() { parent = f.tab.parents[f.ID] })
	around := f.tab.server(parent)
	owner, err := f.tab.send(ctx, "DOM.getFrameOwner", map[string]any{"frameId": f.ID})
	if err == nil {
		err = around.callOn(ctx, get[float64](owner, "backendNodeId"), new(any), "noteOwner", f.ID)
	}
	if err == nil {
		f.Parent, err = around, f.Call(ctx, new(any), "startRefsAt", f.number<<32)
	}
	return err
}

// server returns the frame whose script serves the one with the id, or nil.
func (t *tab) server(id string) *Frame {
	t.mu.Lock()
	defer t.mu.Unlock()
	for ; id != ""; id = t.parents[id] {
		if f := t.frames[id]; f != nil && f.serves {
			return f
		}
	}
	return nil
}

func (f *Frame) noteRoots(ctx context.Context, node any) error {
	if get[string](node, "shadowRootType") == "closed" {
		if err := f.tab.server(f.ID).callOn(ctx, get[float64](node, "backendNodeId"), new(any), "noteRoot"); err != nil {
			return err
		}
	}
	for _, inner := range slices.Concat(list(node, "shadowRoots"), list(node, "children")) {
		if err := f.noteRoots(ctx, inner); err != nil {
			return err
		}
	}
	return nil
}

func (f *Frame) evaluate(ctx context.Context, expression string) (any, error) {
	return f.tab.send(ctx, "Runtime.evaluate", map[string]any{"expression": expression, "uniqueContextId": f.context})
}

// Call runs a function of the page script and decodes its result.
func (f *Frame) Call(ctx context.Context, result any, name string, args ...any) error {
	return f.call(ctx, map[string]any{"uniqueContextId": f.context}, result, name, args)
}

// callOn is Call with a node as the first argument.
func (f *Frame) callOn(ctx context.Context, node float64, result any, name string, args ...any) error {
	if f == nil {
		return ErrNavigated
	}
	reply, err := f.tab.send(ctx, "DOM.resolveNode", map[string]any{"backendNodeId": node, "executionContextId": f.number})
	object := get[string](reply, "object", "objectId")
	if object == "" {
		return errors.Join(err, ErrNavigated)
	}
	return f.call(ctx, map[string]any{"objectId": object}, result, name, args)
}

func (f *Frame) call(ctx context.Context, params map[string]any, result any, name string, args []any) error {
	encoded, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		return err
	}
	maps.Copy(params, map[string]any{
		"functionDeclaration": "rote", "arguments": []any{map[string]any{"value": name}, map[string]any{"value": string(encoded)}},
		"returnByValue": true, "awaitPromise": true,
	})
	reply, err := f.tab.send(ctx, "Runtime.callFunctionOn", params)
	if err == nil {
		err = thrown(reply)
	}
	if err != nil {
		return err
	}
	value := get[string](reply, "result", "value")
	if value == "" {
		return ErrNavigated
	}
	return json.Unmarshal([]byte(value), result)
}

func thrown(reply any) error {
	details := get[any](reply, "exceptionDetails")
	if details == nil {
		return nil
	}
	first, _, _ := strings.Cut(get[string](details, "exception", "description")+get[string](details, "exception", "value"), "\n")
	return ScriptError(first)
}

// Activate makes the frame the one that Active returns.
func (f *Frame) Activate() { f.tab.active = f }

// Active returns the frame of the control that was used last, or else the top.
func (p *Page) Active(ctx context.Context) (*Frame, error) {
	frames, err := p.Frames(ctx)
	if err != nil {
		return nil, err
	}
	return frames[max(0, slices.Index(frames, p.active))], nil
}

// NoteSecret marks the document as one in which a secret has been typed.
func (f *Frame) NoteSecret() { f.secret = true }

// HoldsSecret reports whether any such document is still open.
func (p *Page) HoldsSecret() (holds bool) {
	for _, t := range p.allTabs() {
		t.locked(func() {
			for _, f := range t.frames {
				holds = holds || f.secret && !t.isClosed()
			}
		})
	}
	return holds
}
