package recipe

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Pin narrows a field of a write to values of one pattern, whatever its source.
type Pin struct {
	// Field is the name shown for it. In Value, `*` matches anything.
	Field string `json:"field"`
	Value Text   `json:"value"`
}

// Watch says which replays wait for an approver at each write.
type Watch struct {
	// When is empty for every replay. Otherwise one condition that holds is enough.
	When []Condition `json:"when,omitempty"`
	// Seconds is how long each question stays open. 0 leaves that to the server.
	Seconds int `json:"seconds,omitempty"`
}

// Condition compares a parameter with a canonical value.
type Condition struct {
	Param string `json:"param"`
	Op    string `json:"op"`
	Value string `json:"value"`
}

// Operators lists a Condition's, each before any that is a prefix of it.
var Operators = []string{">=", "<=", "!=", ">", "<", "="}

func (c Condition) String() string { return fmt.Sprintf("%s %s %s", c.Param, c.Op, c.Value) }

// Watches reports whether a replay with these values must be watched.
func (r *Recipe) Watches(v Values) bool {
	return r.Watch != nil && (len(r.Watch.When) == 0 || slices.ContainsFunc(r.Watch.When, func(c Condition) bool {
		param, _ := r.Param(c.Param)
		order := param.Compare(v[c.Param], c.Value)
		if param.Type == TypeString && strings.EqualFold(strings.TrimSpace(v[c.Param]), c.Value) {
			order = 0 // a list takes its option in any letter case
		}
		if c.Op == "!=" {
			return order != 0
		}
		return strings.Contains(c.Op, string("<=>"[order+1]))
	}))
}

// Param returns the parameter with the name.
func (r *Recipe) Param(name string) (Param, bool) {
	if i := slices.IndexFunc(r.Params, func(p Param) bool { return p.Name == name }); i >= 0 {
		return r.Params[i], true
	}
	return Param{}, false
}

// AlreadyDone is a read that tells whether the flow's result stands on the site.
// It has two texts so that a page which shows neither is not taken for "no".
type AlreadyDone struct {
	URL       Text   `json:"url"`
	Steps     []Step `json:"steps,omitempty"`
	DoneIf    Text   `json:"done_if"`
	NotDoneIf Text   `json:"not_done_if"`
	// LagSeconds is how long after a write the site may still not show it.
	LagSeconds int `json:"lag_seconds"`
}

// HasWrites reports whether any step is a write step.
func (r *Recipe) HasWrites() bool {
	return slices.ContainsFunc(r.Steps, Step.Confirms)
}

// WriteSteps lists the numbers of the write steps.
func (r *Recipe) WriteSteps() []int {
	var numbers []int
	for i := range r.Steps {
		if IsWrite(r.Steps, i) {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}

// PlannedWrites counts the requests that a replay can release, with every branch taken and every
// loop at its bound. A write step that has no shape counts as one.
func (r *Recipe) PlannedWrites() (n int) {
	for i, s := range r.Steps {
		each := CountOf(s.Writes)
		if each == 0 && IsWrite(r.Steps, i) {
			each = 1
		}
		n += each * MostTurns(r.Steps, i)
	}
	return n
}

// CountOf adds up the counts of shapes.
func CountOf(shapes []Shape) (n int) {
	for _, s := range shapes {
		n += s.Count
	}
	return n
}

// Shapes lists the shapes of all steps.
func (r *Recipe) Shapes() []Shape {
	var all []Shape
	for _, s := range r.Steps {
		all = append(all, s.Writes...)
	}
	return all
}

// FieldNames lists the names shown for the fields of the writes.
func (r *Recipe) FieldNames() []string {
	var names []string
	for _, s := range r.Shapes() {
		for name := range s.Fields() {
			names = append(names, name)
		}
	}
	return names
}

// UnlearnedWrite returns the number of the first write step that has no shape, or 0.
func (r *Recipe) UnlearnedWrite() int {
	for _, number := range r.WriteSteps() {
		if len(r.Steps[number-1].Writes) == 0 {
			return number
		}
	}
	return 0
}

// LastSeen returns the index of the last step that has been seen on the site: that
// of the held write, or len(r.Steps) if the data has been seen too.
func (r *Recipe) LastSeen() int {
	if i := slices.IndexFunc(r.Steps, func(s Step) bool { return len(s.Writes) > 0 }); i >= 0 && !r.Verified {
		return i + len(AnswersOf(r.Steps, i))
	}
	return len(r.Steps)
}

// UnsentParams lists the parameters that steps enter before a write and that no field of a write is checked against.
func (r *Recipe) UnsentParams() []string {
	if len(r.Shapes()) == 0 || r.UnlearnedWrite() > 0 {
		return nil
	}
	var entered, sent []string
	for _, s := range r.Steps[:slices.Max(r.WriteSteps())] {
		if s.Enters() {
			entered = append(entered, s.Value.Refs()...)
		}
	}
	for _, shape := range r.Shapes() {
		if shape.Fetched != nil {
			sent = append(sent, shape.Fetched.File)
		}
		for _, f := range shape.Fields() {
			sent = slices.Concat(sent, f.Value.Refs(), Text(f.Name+f.Place).Refs())
			if f.Source == Option {
				sent = append(sent, r.Steps[f.Step-1].Value.Refs()...)
			}
		}
	}
	for _, s := range r.Steps {
		// An item is sent if its whole list is.
		if s.Verb == ForEach && slices.Contains(sent, strings.Join(s.Value.Refs(), " ")) {
			sent = append(sent, s.Name)
		}
	}
	slices.Sort(entered)
	return slices.DeleteFunc(slices.Compact(entered), func(name string) bool {
		return slices.Contains(sent, name) || strings.HasPrefix(name, SecretPrefix)
	})
}

// Echoes are the places in which a write step's page may repeat a key, nearest to the control first.
var Echoes = []string{"form", "dialog", "heading"}

// RowBefore returns the number of the last step, up to the given one and since the write before that, which used a control in a keyed row. It is 0 if none did.
func (r *Recipe) RowBefore(number int) int {
	for i := number - 1; i >= 0 && !r.Steps[i].Confirms(); i-- {
		if t := r.Steps[i].Target; t != nil && t.Row != "" && r.Steps[i].Acts() {
			return i + 1
		}
	}
	return 0
}

// Untied reports whether a step's write follows a keyed row, and nothing that is checked shows that it is for that row.
func (r *Recipe) Untied(number int) bool {
	row, step := r.RowBefore(number), r.Steps[number-1]
	if row == 0 || row == number || step.Echo != "" || len(step.Writes) == 0 || !IsWrite(r.Steps, number-1) {
		return false
	}
	key := r.Steps[row-1].Target.Row
	byKey := "=" + strconv.Quote(string(key))
	for _, s := range step.Writes {
		if s.Fetched != nil && strings.Contains(s.Fetched.Root, byKey) {
			return false
		}
		for _, f := range slices.Concat(s.Path, s.Query, s.Body) {
			if f.Source == Record || f.Value == key || strings.Contains(f.Name+f.Place, byKey) {
				return false
			}
		}
	}
	return true
}

// SteeredBy lists the parameters that decide which page or control the flow reaches by the given step.
func (r *Recipe) SteeredBy(lastStep int) []string {
	texts := []Text{r.URL}
	for _, s := range r.Steps[:lastStep] {
		places := s.Places()
		if s.Verb == Check {
			places = places[1:] // a radio button's name is a choice, not a place
		}
		if texts = append(texts, places...); s.Verb == Open || s.Verb == Switch {
			texts = append(texts, s.Value)
		}
	}
	var names []string
	for _, t := range texts {
		names = append(names, t.Refs()...)
	}
	return names
}
