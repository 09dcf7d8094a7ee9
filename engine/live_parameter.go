package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// hasOwnValue reports whether a step enters one value that is written out.
func hasOwnValue(s recipe.Step) bool {
	return s.Enters() && s.Target != nil && s.Value != "" && len(s.More)+len(s.Value.Refs()) == 0
}

// Parameterise makes a parameter of the value that a step enters, with the limits of its field. Other steps that have the value
// follow, except those that enter just the same into another field. Such a one follows when it is given the same name.
func (b *Browser) Parameterise(id int, name string) error {
	err := b.checkFree(name)
	b.change(func() {
		i := b.stepAt(id)
		if i < 0 || b.steps[i].login || !hasOwnValue(b.steps[i].step) {
			err = flow.Errorf(flow.CodeInvalidRequest, "that step enters no value of its own.")
			return
		}
		own := b.steps[i].step
		value := own.Value.Expand(nil)
		if b.hasExample(name, value) {
			b.steps[i].step.Value, err = recipe.Ref(name), nil
			b.shown.Note, b.shown.Trouble = "That step now follows `"+name+"` too.", false
			return
		} else if err != nil {
			return
		}
		trial := record{request: b.request, params: append(slices.Clip(b.params), flow.Definition{Name: name, Keys: keysFor(value, b.shown.fields[id])})}
		var r *recipe.Recipe
		if r, err = trial.recipe(); err != nil {
			return
		}
		r.Params = r.Params[len(r.Params)-1:]
		spellings := r.Spellings(recipe.Values{name: value}, "")
		b.params, b.steps[i].step.Value = trial.params, recipe.Ref(name)
		b.shown.Note, b.shown.Trouble = "Each run is now given `"+name+"`.", false
		for j := range b.steps {
			switch s := &b.steps[j]; {
			case s.login:
			case hasOwnValue(s.step) && s.step.Value == own.Value && *s.step.Target != *own.Target:
				// An amount and a cost centre may both be 100.
				b.shown.Note += " `" + s.step.String() + "` keeps its value. To have it follow, make it the parameter `" + name + "` too."
			case follow(&s.step, value, spellings):
				b.shown.Note += " Check that this step should follow it too: `" + s.step.String() + "`."
			}
		}
		b.extractors = slices.Clone(b.extractors)
		for j, e := range b.extractors {
			if len(value) > 2 {
				b.extractors[j].Keys = strings.ReplaceAll(e.Keys, recipe.Quote(value), recipe.Quote(string(recipe.Ref(name))))
			}
		}
	})
	return err
}

// hasExample reports whether the parameter is defined, with the value as its example.
func (r *record) hasExample(name, value string) bool {
	return slices.ContainsFunc(r.params, func(d flow.Definition) bool {
		var keys struct{ Example string }
		return d.Name == name && json.Unmarshal([]byte(d.Keys), &keys) == nil && keys.Example == value
	})
}

// follow puts a parameter in the place of its value in a step, and reports whether there was any.
func follow(step *recipe.Step, value string, spellings []recipe.Spelling) bool {
	before := step.String()
	// Two fields may hold "1" by chance.
	if step.Verb != recipe.Press && (len(value) > 2 || !step.Enters()) {
		step.Value = generalised(step.Value, spellings)
	}
	for _, t := range []**recipe.Target{&step.Target, &step.To} {
		if *t == nil {
			continue
		}
		target := **t
		target.Row = generalised(target.Row, spellings)
		if len(value) > 2 {
			target.Section = generalised(target.Section, spellings)
		}
		if len(value) > 2 && !step.Enters() { // a field's label is never a value
			target.Name = generalised(target.Name, spellings)
		}
		*t = &target
	}
	return step.String() != before
}

// generalised is recipe.Generalise for a text that may have references already.
func generalised(t recipe.Text, spellings []recipe.Spelling) (out recipe.Text) {
	refs := anyReference.FindAllString(string(t), -1)
	if strings.Contains(string(t), "{{{{") {
		return t
	}
	for i, part := range anyReference.Split(string(t), -1) {
		if core := strings.TrimSpace(part); core != "" {
			part = strings.Replace(part, core, string(recipe.Generalise(core, spellings)), 1)
		}
		if out += recipe.Text(part); i < len(refs) {
			out += recipe.Text(refs[i])
		}
	}
	return out
}

// keysFor returns a parameter's keys, from the field that took its value.
func keysFor(value string, field observe.Touched) string {
	keys := map[string]any{"type": recipe.TypeString, "example": value}
	is := func(kind, text string) bool {
		canonical, err := recipe.Canonical(kind, text)
		return err == nil && canonical == text
	}
	numeric, step := field.Type == "number" || field.Type == "range", cmp.Or(field.Step, "1")
	switch {
	case numeric && is(recipe.TypeInteger, value) && is(recipe.TypeInteger, step):
		keys["type"] = recipe.TypeInteger
	case (numeric || field.InputMode == "decimal") && is(recipe.TypeNumber, value):
		keys["type"] = recipe.TypeNumber
	case field.Type == "date":
		keys["type"] = recipe.TypeDate
	}
	kind := keys["type"].(string)
	for key, bound := range map[string]string{"min": field.Min, "max": field.Max} {
		if _, err := recipe.Canonical(kind, bound); kind != recipe.TypeString && err == nil {
			keys[key] = bound
		}
	}
	if most, _ := strconv.Atoi(field.MaxLength); kind == recipe.TypeString && most >= len([]rune(value)) && most <= recipe.MaxParamLength {
		keys["max_length"] = most
	}
	// A page's pattern is JavaScript's, and is kept only if it means something here too.
	if fits, _ := regexp.MatchString(`^(?:`+field.Pattern+`)$`, value); fits && kind == recipe.TypeString {
		keys["pattern"] = field.Pattern
	}
	options := distinct(slices.DeleteFunc(slices.Clone(field.Options), func(o string) bool { return o == "" || slices.Contains(field.Blank, o) }))
	if slices.Contains(options, value) && len(options) > 1 && len(options) <= mostOptions {
		keys["options"] = options
	}
	text, _ := json.Marshal(keys) // they are texts and numbers
	return string(text)
}

// mostOptions is the length beyond which a list is taken for one of records, which come and go.
const mostOptions = 50

var (
	notInLabel = regexp.MustCompile(`[^a-z0-9]+`)
	goodName   = regexp.MustCompile(`^[A-Za-z_]\w{0,63}$`)
)

// identifier makes a name of a label.
func identifier(label, otherwise string) string {
	name := notInLabel.ReplaceAllString(strings.ToLower(label), "_")
	return cmp.Or(strings.TrimRight(strings.TrimLeft(name[:min(40, len(name))], "_0123456789"), "_"), otherwise)
}

func unused(name string, taken func(string) bool) string {
	free := name
	for n := 2; taken(free); n++ {
		free = fmt.Sprint(name, "_", n)
	}
	return free
}

func (r *record) defines(name string) bool {
	return slices.ContainsFunc(slices.Concat(r.params, r.extractors), func(d flow.Definition) bool { return d.Name == name })
}

// freeName suggests a name that no parameter or extractor has.
func (r *record) freeName(label, otherwise string) string {
	return unused(identifier(label, otherwise), r.defines)
}

func (b *Browser) checkFree(name string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !goodName.MatchString(name) {
		return flow.Errorf(flow.CodeInvalidRequest, "a name has letters, digits and underscores, and starts with a letter.")
	} else if b.defines(name) {
		return flow.Errorf(flow.CodeInvalidRequest, "the name %q is taken.", name)
	}
	return nil
}
