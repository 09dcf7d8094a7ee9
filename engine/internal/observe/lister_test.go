package observe

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/internal/testkit"
)

func TestAKeptListingSaysWhatANewOneWould(t *testing.T) {
	ctx, site := t.Context(), testkit.NewSite(t)
	page := openPage(t, site)
	const form = `<style>%s</style><form><label>Name <input id="a" placeholder=" "></label><button id="b" type="button">Save</button></form><p id="p">More</p>%s`
	const typed = "form:has(input:not(:placeholder-shown))"
	for i, c := range []struct {
		name, style, more, script string
		hover, lacking, kept      bool
	}{
		{name: "only typing", kept: true},
		{name: "a name that changes and keeps its box", style: "#b {width: 90px}", script: `b.textContent = "Drop"`},
		{name: "a style that hides a control", style: typed + " #b {visibility: hidden}"},
		{name: "a style that squeezes one away", style: typed + " #b {transform: scale(0)}"},
		{name: "a style that makes text a control", style: typed + " + #p {cursor: pointer}"},
		{name: "a listing that lacks what is wanted", lacking: true},
		{name: "a rule that a script adds", script: `document.styleSheets[0].insertRule("#b {opacity: 0}")`},
		{name: "a popover", more: `<div id="d" popover><button>Save</button></div>`, script: `d.showPopover()`},
		{name: "a pointer that makes text a control", style: "body:hover #p {cursor: pointer}", hover: true},
		{name: "a shadow root", more: `<div id="d"><template shadowrootmode="open"><input type="radio"></template></div>`, script: `d.shadowRoot.firstChild.checked = true`},
		{name: "a frame", more: `<iframe id="d" srcdoc="<style></style><button>Save</button>"></iframe>`, script: `d.contentDocument.styleSheets[0].insertRule("button {display: none}")`},
	} {
		path := fmt.Sprint("/", i)
		site.Page(path, fmt.Sprintf(form, c.style, c.more))
		testkit.Must(0, page.Navigate(ctx, site.URL+path))
		awaitRest(t, page, site.URL+path)
		var lister Lister
		hasWanted := func([]Control) bool { return !c.lacking }
		first := testkit.Must(lister.Controls(ctx, page, hasWanted))
		testkit.Must(page.RunScript(ctx, "a.focus();"+c.script, nil))
		if testkit.Must(0, page.InsertText(ctx, "Acme")); c.hover {
			testkit.Must(0, page.Hover(ctx, browser.Point{X: 20, Y: 20}))
		}
		awaitRest(t, page, site.URL+path)
		second := testkit.Must(lister.Controls(ctx, page, hasWanted))
		if kept := second[0].Ref == first[0].Ref; kept != c.kept {
			t.Errorf("%s: the listing was kept: %t", c.name, kept)
		}
		if state, err := StateOf(ctx, second[0]); err != nil || state.Value != "Acme" {
			t.Errorf("%s: the ref leads to %+v, %v", c.name, state, err)
		}
		if got, want := withoutRefs(second), withoutRefs(testkit.Must(Controls(ctx, page, ""))); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\ngot  %+v\nwant %+v", c.name, got, want)
		}
	}
}

func withoutRefs(controls []Control) []Control {
	for i := range controls {
		c := &controls[i]
		c.Ref, c.Group, c.Sections = 0, 0, append([]string(nil), c.Sections...)
	}
	return controls
}
