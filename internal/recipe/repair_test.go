package recipe

import (
	"slices"
	"strings"
	"testing"
)

func TestExceeds(t *testing.T) {
	approved := &Recipe{
		Name: "order", URL: "https://a.example/", Origins: []string{"https://a.example"}, OnDrift: "repair",
		Steps: []Step{
			{Verb: Select, Value: "{{size}}", Target: &Target{Name: "Size"}},
			{Verb: Expect, Value: "In stock"},
			{Verb: Click, Target: &Target{Name: "Save", Row: "{{key}}"}, Writes: []Shape{{Method: "POST", Count: 1, Body: []Field{{Name: "size", Source: Option, Step: 1}}}}},
			{Verb: Confirm, Value: "Saved"},
		},
		Extract: []Extractor{{Name: "total", Type: TypeMoney, Label: "Total"}},
	}
	prepend := func(r *Recipe, step Step) {
		r.Steps = slices.Insert(r.Steps, 0, step)
		Renumber(r.Steps, func(was int) int { return was + 1 })
	}
	for i, c := range []struct {
		change func(r *Recipe)
		want   string
	}{
		{func(r *Recipe) {
			r.Steps[0].Target.Name, r.Steps[3].Value, r.Extract[0].Label = "Format", "Stored", "Sum"
		}, ""},
		{func(r *Recipe) { prepend(r, Step{Verb: Click, Target: &Target{Name: "More"}, Added: Reveal}) }, ""},
		{func(r *Recipe) { prepend(r, Step{Verb: RunScript, Script: "1", Added: Reveal}) }, "adds"},
		{func(r *Recipe) { r.Steps = slices.Delete(r.Steps, 1, 2) }, "drops"},
		{func(r *Recipe) { r.Steps[1].Value = "Sold out" }, "changes `expect"},
		{func(r *Recipe) { r.Steps[0].Value = "Large" }, "changes `select"},
		{func(r *Recipe) { r.Steps[2].Target.Row = "" }, "changes `click"},
		{func(r *Recipe) { r.Steps[2].Writes[0].Count = 2 }, "shape"},
		{func(r *Recipe) { r.Steps[2].Writes[0].Body[0].Step = 2 }, "shape"},
		{func(r *Recipe) { r.Reads = []Rule{{Method: "POST", Path: "/x"}} }, "read"},
		{func(r *Recipe) { r.Origins = append(r.Origins, "https://b.example") }, "more than"},
		{func(r *Recipe) { r.Extract[0].Optional = true }, "more than"},
		{func(r *Recipe) { r.Extract[0].Ask = "the tax" }, "question"},
		{func(r *Recipe) { r.Extract[0].EachRun = true }, "each run"},
	} {
		child := approved.Clone()
		c.change(child)
		if got := Exceeds(child, approved); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("change %d: got %q, want %q", i, got, c.want)
		}
	}
}
