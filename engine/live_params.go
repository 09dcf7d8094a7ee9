package engine

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/rote/rote/engine/internal/shape"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// liveParams returns an action's parameters with each file as an Upload. Any other value must be one that can be typed.
func liveParams(given flow.Params) (flow.Params, error) {
	params, uploads := flow.Params{}, given.Uploads()
	for name, value := range given {
		switch value := value.(type) {
		case string, json.Number, int:
			params[name] = value
		case float64:
			params[name] = json.Number(strconv.FormatFloat(value, 'f', -1, 64))
		default:
			if params[name] = uploads[name]; len(uploads[name].Content) == 0 {
				return nil, flow.Errorf(flow.CodeInvalidParams, `parameter %q: give a text, a number, or a file of 1 byte to %d MiB as {"name": "a.pdf", "content": BASE64}.`, name, flow.MaxUploadBytes>>20)
			}
		}
	}
	return params, nil
}

// declare returns the flow so far, with the parameters of an action that it lacks.
func (b *Browser) declare(params flow.Params) (*recipe.Recipe, error) {
	b.mu.Lock()
	trial := record{request: b.request, params: withParams(b.params, params)}
	var reads []recipe.Step
	for _, s := range b.steps {
		if s.step.Name != "" {
			reads = append(reads, s.step)
		}
	}
	b.mu.Unlock()
	r, err := trial.recipe()
	if err == nil {
		r.Steps = reads
	}
	return r, err
}

// withParams defines each of the values as a parameter of its type, or gives one that is defined another example.
func withParams(defined []flow.Definition, values flow.Params) []flow.Definition {
	defined = slices.Clone(defined)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		keys := map[string]any{"type": recipe.TypeString, "example": fmt.Sprint(values[name])}
		switch value := values[name].(type) {
		case flow.Upload:
			keys["type"], keys["example"] = recipe.TypeFile, value.Name
		case json.Number, int:
			keys["type"] = recipe.TypeNumber
		case string:
			if _, err := recipe.Canonical(recipe.TypeDate, value); err == nil {
				keys["type"] = recipe.TypeDate
			}
		}
		i := slices.IndexFunc(defined, func(d flow.Definition) bool { return d.Name == name })
		if i < 0 {
			i, defined = len(defined), append(defined, flow.Definition{Name: name})
		} else if example := keys["example"]; json.Unmarshal([]byte(defined[i].Keys), &keys) == nil {
			keys["example"] = example
		}
		text, _ := json.Marshal(keys) // they are texts
		defined[i].Keys = string(text)
	}
	return defined
}

// adopt gives the pass an action's parameters, and makes sure that it has every other value that the step needs.
func (b *Browser) adopt(params flow.Params, step recipe.Step) error {
	p := b.p
	r, err := b.declare(params)
	if err != nil {
		return err
	}
	for _, t := range step.Texts() {
		for _, ref := range t.Refs() {
			_, isParam := r.Param(ref)
			if seed := t.Named(recipe.TOTPPrefix); !isParam && p.values[ref] == "" && (len(seed) == 0 || p.session.seeds[seed[0]] == nil) {
				return flow.Errorf(flow.CodeSecretUnavailable, "the browser has no {{%s}}. A secret must be named when the browser is opened.", ref)
			}
		}
	}
	for name, value := range params {
		if u, isFile := value.(flow.Upload); isFile {
			p.files[name] = shape.File{Name: u.Name, SHA256: fmt.Sprintf("%x", sha256.Sum256(u.Content)), Content: u.Content}
		}
	}
	p.recipe.Params = r.Params
	b.change(func() { b.params = withParams(b.params, params) })
	maps.Copy(p.values, b.examples())
	return nil
}

// undoParams returns a function that puts the parameters back as they are now, unless a step has been recorded by then.
func (b *Browser) undoParams() func() {
	b.mu.Lock()
	defer b.mu.Unlock()
	defined, declared, files, lastID := b.params, b.p.recipe.Params, maps.Clone(b.p.files), b.lastID
	return func() {
		b.change(func() {
			if b.lastID == lastID {
				b.params, b.p.recipe.Params = defined, declared
				maps.Copy(b.p.files, files)
			}
		})
	}
}

// usedParams leaves out the parameters of steps that were deleted or rewritten, which each run would still have to be given.
func (r *record) usedParams(steps []recorded) []flow.Definition {
	used := recipe.Text(r.request.URL).Refs()
	for _, s := range steps {
		for _, t := range s.step.Texts() {
			used = append(used, t.Refs()...)
		}
	}
	for _, e := range r.extractors {
		used = append(used, recipe.Text(e.Keys).Refs()...)
	}
	return slices.DeleteFunc(slices.Clone(r.params), func(d flow.Definition) bool { return !slices.Contains(used, d.Name) })
}

func (b *Browser) examples() recipe.Values {
	values := recipe.Values{}
	for _, param := range b.p.recipe.Params {
		values[param.Name] = *cmp.Or(param.Example, param.Default, new(""))
	}
	return values
}
