package sheet

import (
	"errors"
	"io"
	"slices"

	"github.com/rote/rote/internal/words"
)

func unreadable(err error) *Problem {
	switch {
	case errors.Is(err, errTooLarge):
		return fault("the workbook is too large: "+err.Error(), "copy the rows to a new workbook, or save them as CSV UTF-8")
	case errors.Is(err, io.EOF):
		err = io.ErrUnexpectedEOF
	}
	return fault("the workbook is damaged or cut short: "+words.Clip(err.Error(), 100), "open it and save it again, or export it again")
}

func (r *reader) openWorkbook(data []byte) *grid {
	a, err := openArchive(data)
	if err != nil {
		r.add(unreadable(err))
		return nil
	}
	if what := a.foreign(); what != "" {
		r.add(notRead(what))
		return nil
	}
	w, err := loadWorkbook(a)
	if err != nil {
		r.add(unreadable(err))
		return nil
	}
	chosen, head, ok := r.chooseTab(w, r.candidates(w))
	if !ok {
		return nil
	}
	g, p := w.readSheet(chosen, maxRecords+1)
	if p != nil {
		r.add(p)
		return nil
	}
	if others := slices.DeleteFunc(slices.Clone(w.tabs), func(t tab) bool { return t == chosen }); len(others) > 0 {
		r.note("The sheet %s was read, and not %s.", shown(chosen.Name), tabNames(others))
	}
	g.head = head
	return g
}

// candidates returns the sheet that the option names, or else the visible ones.
func (r *reader) candidates(w *workbook) []tab {
	if r.opts.Sheet == "" {
		visible := slices.DeleteFunc(slices.Clone(w.tabs), tab.hidden)
		if len(visible) == 0 {
			r.refuse(0, "the workbook has no visible sheet", "show the sheet, or name it with "+sheetOption)
		}
		return visible
	}
	i := slices.IndexFunc(w.tabs, func(t tab) bool { return t.Name == r.opts.Sheet })
	if i < 0 {
		i = slices.IndexFunc(w.tabs, func(t tab) bool { return words.Fold(t.Name) == words.Fold(r.opts.Sheet) })
	}
	if i < 0 {
		r.refuse(0, "the workbook has no sheet "+shown(r.opts.Sheet), "set "+sheetOption+" to one of: "+tabNames(w.tabs))
		return nil
	}
	return w.tabs[i : i+1]
}

// chooseTab returns the one sheet whose header fits, and the header's index. If
// none fits, it returns the nearest, whose problems then say what is missing.
func (r *reader) chooseTab(w *workbook, tabs []tab) (chosen tab, head int, ok bool) {
	var fitting []tab
	var nearest *grid
	most := -1
	for _, t := range tabs {
		g, p := w.readSheet(t, headerWithin)
		named := r.names.findHeader(g).named
		if p != nil && (named > 0 || p.Line == 0) { // a stray cell on another sheet does no harm
			r.refuse(p.Line, "sheet "+shown(t.Name)+": "+p.Cause, p.Suggestion)
			return tab{}, 0, false
		}
		fits := named > 0 && r.complete(g.header())
		if fits {
			fitting = append(fitting, t)
		}
		if fits || len(fitting) == 0 && named > most {
			chosen, nearest, most = t, g, named
		}
	}
	switch {
	case len(fitting) > 1:
		r.refuse(0, "several sheets have the flow's columns: "+tabNames(fitting), "choose one with "+sheetOption)
	case most == 0 && len(w.tabs) > 1 && r.opts.Sheet == "":
		r.refuse(0, "no visible sheet has a header that names a parameter; the sheets are "+tabNames(w.tabs),
			"head each column with its parameter's name, or choose a hidden sheet with "+sheetOption)
	case most == 0:
		r.noHeader(nearest)
	case most > 0:
		return chosen, nearest.head, true
	}
	return tab{}, 0, false
}

// complete reports whether header names every parameter that has no default.
func (r *reader) complete(header record) bool {
	named := r.names.in(header)
	for i, p := range r.params {
		if p.Default == nil && !slices.Contains(named, i) {
			return false
		}
	}
	return true
}

func tabNames(tabs []tab) string {
	texts := make([]string, len(tabs))
	for i, t := range tabs {
		if texts[i] = shown(t.Name); t.hidden() {
			texts[i] += " (hidden)"
		}
	}
	return some(texts)
}
