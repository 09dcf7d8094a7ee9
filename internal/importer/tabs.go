package importer

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/recipe"
)

// tabs follows the recording's targets. Chrome names the first "main", and any
// other tab, or frame of another site, by the address that it has at the time.
type tabs struct {
	// pages has the address of each open tab, and current the index of the one in use.
	pages   []string
	current int
	// frame is the address of the frame that the step is in, if that is a target of its own.
	frame string
}

func tabOf(e *event) string { return cmp.Or(e.Target, "main") }

func (t *tabs) page() string {
	if len(t.pages) == 0 {
		return ""
	}
	return cmp.Or(t.frame, t.pages[t.current])
}

func (d *draft) allow(address string) {
	if origin, _, err := flowfile.SplitOrigin(address); err == nil && !slices.Contains(d.origins, origin) {
		d.origins = append(d.origins, origin)
	}
}

// visit notes that the tab in use has gone to an address.
func (d *draft) visit(address string) {
	if d.allow(address); len(d.tabs.pages) == 0 {
		d.tabs.pages = []string{address}
	} else if d.tabs.frame == "" {
		d.tabs.pages[d.tabs.current] = address
	}
}

var frameHint = regexp.MustCompile(`(?i)embed|frame|widget`)

func siteOf(address string) string {
	u, _ := url.Parse(address) // it is one that was parsed
	return recipe.SiteOf(u.Hostname())
}

// enterTab adds the switch that a step's target needs. Rote looks into frames by itself.
func (d *draft) enterTab(e *event) {
	t := &d.tabs
	if t.frame = ""; len(t.pages) == 0 {
		return
	}
	l := &line{from: e, Step: recipe.Step{Verb: recipe.Switch}}
	address, _ := d.hidden.address(e.Target)
	known := slices.Index(t.pages[1:], address) + 1
	if tabOf(e) == "main" {
		known = 0
	} else if known == 0 {
		known = -1
	}
	switch foreign := address != "" && siteOf(address) != siteOf(t.pages[t.current]); {
	case known == t.current:
		return
	case known == 0:
		l.Mode = recipe.FirstTab
	case known > 0:
		if l.Value = recipe.Literal(address); d.misfit(l) != "" {
			l.Step = recipe.Step{}
			l.note(flow.NoteOmitted, "the switch to its tab cannot be written as a step.")
		}
	case foreign && frameHint.MatchString(address) && e.Type != "close" && e.Type != "navigate":
		t.frame = address
		d.allow(address)
		return
	default:
		if l.Mode = recipe.NewTab; foreign {
			l.note(flow.NoteCheck, "the recording does not say whether %s is in a tab or in a frame. For a frame, remove this switch and the one back.", recipe.OriginOf(address))
		}
		known, t.pages = len(t.pages), append(t.pages, address)
		d.allow(address)
	}
	t.current, d.steps = known, append(d.steps, l)
}

func (d *draft) closeTab(l *line) {
	if t := &d.tabs; t.current > 0 {
		t.pages, t.current, l.Verb = slices.Delete(t.pages, t.current, t.current+1), t.current-1, recipe.CloseTab
	}
}
