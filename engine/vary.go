package engine

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// variedParams returns the pass's parameters with other values for those that
// only fill in the write's form or pick its row, or nil if none can be varied.
func (p *pass) variedParams() flow.Params {
	held := p.policy.Held()
	if len(held) == 0 {
		return nil
	}
	params := maps.Clone(p.in.Params)
	taken := slices.Collect(maps.Values(p.values))
	changed := p.spare
	for _, param := range p.recipe.Params {
		if param.Type == recipe.TypeList || p.steers(param.Name, held[0].Write.Step) {
			continue
		}
		if param.Type == recipe.TypeFile {
			// A file of the caller's stays: the page may look inside it.
			if given := p.files[param.Name]; bytes.Equal(given.Content, recipe.SampleFile(given.Name)) {
				name := "other-" + given.Name
				content := recipe.SampleFile(name)
				params[param.Name], changed = flow.Upload{Name: name, Content: content, SHA256: fmt.Sprintf("%x", sha256.Sum256(content))}, true
			}
			continue
		}
		for _, candidate := range p.alternatives(param) {
			// Each value is new, so that no two parameters can be taken for each other.
			if text, err := param.Accept(candidate); err == nil && !slices.Contains(taken, text) {
				params[param.Name], taken, changed = param.Typed(text), append(taken, text), true
				break
			}
		}
	}
	if !changed {
		return nil
	}
	return params
}

// steers reports whether the parameter decides which page or control the flow reaches by the given step.
func (p *pass) steers(name string, lastStep int) bool {
	texts := []recipe.Text{p.recipe.URL}
	steps := p.recipe.Steps[:lastStep]
	if login := p.recipe.Login; login != nil {
		texts = append(texts, login.URL, login.Check)
		for _, s := range login.Steps {
			texts = append(texts, s.Value)
		}
		steps = slices.Concat(login.Steps, steps)
	}
	for _, s := range steps {
		switch {
		case s.Opens(), s.Verb == recipe.If, s.Verb == recipe.Switch, s.Verb == recipe.Select && (s.Value != recipe.Ref(name) || len(s.More) > 0 || s.Mode == recipe.ByValue):
			texts = slices.Concat(texts, []recipe.Text{s.Value}, s.More)
		case s.Verb == recipe.Select && s.Value == recipe.Ref(name) && len(p.offeredFor(name)) == 0:
			return true // no other option is known
		}
		places := s.Places()
		if s.Target != nil && s.Target.Row == recipe.Ref(name) {
			places = slices.Delete(places, 3, 4)
		}
		texts = append(texts, places...)
	}
	return slices.ContainsFunc(texts, func(t recipe.Text) bool { return slices.Contains(t.Refs(), name) })
}

// alternatives lists values that the site is likely to take in place of the parameter's.
func (p *pass) alternatives(param recipe.Param) []string {
	var all []string
	// Another record shows which of a write's fields are the record's own.
	for _, step := range slices.Sorted(maps.Keys(p.records)) {
		if p.records[step].Key == recipe.Ref(param.Name) {
			return p.otherKeys[step]
		}
	}
	if offered := p.offeredFor(param.Name); len(offered) > 0 {
		return offered
	}
	if len(param.Options) > 0 {
		return param.Options
	}
	for _, by := range []int{1, -1, 2, -2, 3, -3, 4, 5, 6, 7} {
		all = append(all, shifted(param.Type, p.values[param.Name], by))
	}
	return all
}

// offeredFor lists the other options of the list in which a parameter chose one.
func (p *pass) offeredFor(name string) (labels []string) {
	for _, step := range slices.Sorted(maps.Keys(p.entries)) {
		if entry := p.entries[step]; entry.Text == recipe.Ref(name) {
			for _, o := range slices.Backward(p.options[step]) { // the first is often "Choose one"
				label := cmp.Or(o.Lead, o.Label)
				if !o.Disabled && (o.Value != "" || entry.Option == nil) && words.Fold(label) != words.Fold(p.values[name]) {
					labels = append(labels, label)
				}
			}
		}
	}
	return labels
}

// shifted returns a value of the same form as text, a little way from it.
func shifted(typ, text string, by int) string {
	switch typ {
	case recipe.TypeNumber, recipe.TypeInteger:
		_, fraction, _ := strings.Cut(text, ".")
		n := recipe.Number(text)
		return n.Add(n, big.NewRat(int64(by), 1)).FloatString(len(fraction))
	case recipe.TypeDate:
		day, _ := time.Parse(time.DateOnly, text)
		return day.AddDate(0, 0, by).Format(time.DateOnly)
	case recipe.TypeBoolean:
		return map[string]string{"true": "false", "false": "true"}[text]
	}
	// The last letter or digit changes, except in an address, whose domain sites check.
	head, _, _ := strings.Cut(text, "@")
	for i := len(head) - 1; i >= 0; i-- {
		for _, class := range []string{"0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"} {
			if at := strings.IndexByte(class, text[i]); at >= 0 {
				return text[:i] + string(class[(at+by+len(class))%len(class)]) + text[i+1:]
			}
		}
	}
	return text + "x"
}
