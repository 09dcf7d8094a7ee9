// Package recipe defines what a version holds and how it is stored.
//
// The flow and engine packages share these types, but outside programs must
// not depend on them, so they live here and flow.Version wraps their bytes.
// The JSON names are a stored format: add optional fields, change none.
package recipe

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Format is the number carried by the versions that this build writes.
const Format = 1

// Recipe is everything that an approval covers. A flow file gives a recipe
// whose steps are not grounded; learning fills in the rest.
type Recipe struct {
	Format  int         `json:"format"`
	Name    string      `json:"name"`
	URL     Text        `json:"url"`
	Origins []string    `json:"origins"`
	Browser Browser     `json:"browser"`
	Params  []Param     `json:"params,omitempty"`
	Login   *Login      `json:"login,omitempty"`
	Steps   []Step      `json:"steps,omitempty"`
	Extract []Extractor `json:"extract,omitempty"`
	Reads   []Rule      `json:"reads,omitempty"`
	Ignore  []Rule      `json:"ignore,omitempty"`
	Writes  []Rule      `json:"writes,omitempty"`
	// Varies names the fields of a write that the page may fill differently on each run.
	Varies  []string `json:"varies,omitempty"`
	OnDrift string   `json:"on_drift"`

	Background Background `json:"background,omitzero"`
}

// Browser is how the browser presents itself to the site.
type Browser struct {
	// Locale is empty unless the flow sets it; pages are then read in their own language.
	Locale   string `json:"locale,omitempty"`
	Timezone string `json:"timezone"`
	Width    int    `json:"width"`
	Height   int    `json:"height"`
}

// Login signs in before the steps run.
type Login struct {
	URL   Text   `json:"url"`
	Steps []Step `json:"steps"`
	Check Text   `json:"check"`
	// Requests are the sign-in requests seen while learning.
	Requests []Rule `json:"requests,omitempty"`
}

// Background is the traffic that pages made by themselves during learning.
type Background struct {
	// Blocked requests were unsafe and no step set them off.
	Blocked []Rule `json:"blocked,omitempty"`
	// Timers were blocked while nothing was being done, so a step is not blamed for them.
	Timers []Rule `json:"timers,omitempty"`
	// Streams never finished, so a run does not wait for them.
	Streams []Rule `json:"streams,omitempty"`
}

// Encode returns the canonical bytes of r. They are made once, when a version
// is learned, and from then on only stored, hashed and decoded.
func (r *Recipe) Encode() ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(r); err != nil {
		return nil, fmt.Errorf("encode version: %w", err)
	}
	return bytes.TrimSpace(buf.Bytes()), nil
}

// Decode reads canonical bytes. An unknown field or word is an error: it could
// be a restriction that a newer release added and an approver relied on.
func Decode(data []byte) (*Recipe, error) {
	var head struct {
		Format int `json:"format"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, fmt.Errorf("not a version: %w", err)
	}
	if head.Format != Format {
		return nil, fmt.Errorf("the version has format %d, and this Rote reads format %d", head.Format, Format)
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.DisallowUnknownFields()
	var r Recipe
	if err := dec.Decode(&r); err != nil {
		return nil, fmt.Errorf("the version is damaged or comes from a newer Rote: %w", err)
	}
	if r.Name == "" || r.URL == "" || len(r.Origins) == 0 {
		return nil, errors.New("the version lacks its name, URL or origins")
	}
	if word := r.unknownWord(); word != "" {
		return nil, fmt.Errorf("the version uses %q, so it comes from a newer Rote", word)
	}
	return &r, nil
}

func (r *Recipe) allSteps() []Step {
	if r.Login == nil {
		return r.Steps
	}
	return slices.Concat(r.Login.Steps, r.Steps)
}

// Secrets lists the names of the secrets that the steps type.
func (r *Recipe) Secrets() []string {
	var names []string
	for _, s := range r.allSteps() {
		names = append(names, s.Value.Secrets()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Allows reports whether the origin is one of the flow's.
func (r *Recipe) Allows(origin string) bool { return slices.Contains(r.Origins, origin) }

// Line gives a rule as it is written in this flow's file.
func (r *Recipe) Line(rule Rule) string { return rule.Line(r.Origins[0]) }

// HasWrites reports whether any step is a write step.
func (r *Recipe) HasWrites() bool {
	return slices.ContainsFunc(r.Steps, Step.Confirms)
}

// UnlearnedWrite returns the number of the first write step that has no shape, or 0.
func (r *Recipe) UnlearnedWrite() int {
	for i, s := range r.Steps {
		if IsWrite(r.Steps, i) && len(s.Writes) == 0 {
			return i + 1
		}
	}
	return 0
}

// FirstHeld returns the index of the step at which learning held a write, or
// len(r.Steps). Nothing after it has been seen on the site.
func (r *Recipe) FirstHeld() int {
	if i := slices.IndexFunc(r.Steps, func(s Step) bool { return len(s.Writes) > 0 }); i >= 0 {
		return i
	}
	return len(r.Steps)
}

// CheckValues refuses values that keep their own rules but would change the
// meaning of a URL, or leave a step with nothing to look for.
func (r *Recipe) CheckValues(v Values) error {
	steps := append([]Step{{Verb: Open, Value: r.URL}}, r.Steps...)
	if r.Login != nil {
		steps = slices.Concat(steps, []Step{{Verb: Open, Value: r.Login.URL}, {Verb: WaitFor, Value: r.Login.Check}}, r.Login.Steps)
	}
	blank := func(t Text) bool { return t != "" && strings.TrimSpace(t.Expand(v)) == "" }
	for _, s := range steps {
		if s.Verb == Open {
			if _, err := s.Value.ExpandURL(v); err != nil {
				return err
			}
		}
		if !s.Acts() && blank(s.Value) || s.Target != nil && (blank(s.Target.Name) || blank(s.Target.Section)) {
			return fmt.Errorf("an empty parameter leaves the step `%s` nothing to look for", s)
		}
	}
	return nil
}

// UnsentParams lists the parameters that steps enter before a write and that no field of it is checked against.
func (r *Recipe) UnsentParams() []string {
	last := r.FirstHeld()
	if last == len(r.Steps) {
		return nil
	}
	var entered, sent []string
	for _, s := range r.Steps[:last+1] {
		if s.Verb == Type || s.Verb == Select {
			entered = append(entered, s.Value.Refs()...)
		}
	}
	for _, shape := range r.Steps[last].Writes {
		for _, f := range shape.Fields() {
			sent = append(sent, f.Value.Refs()...)
			if f.Source == Option {
				sent = append(sent, r.Steps[f.Step-1].Value.Refs()...)
			}
		}
	}
	slices.Sort(entered)
	return slices.DeleteFunc(slices.Compact(entered), func(name string) bool {
		return slices.Contains(sent, name) || strings.HasPrefix(name, SecretPrefix)
	})
}
