package recipe

import "slices"

// Verb says what a step does.
type Verb string

// The verbs that give input, spelled as in a flow file.
const (
	Open        Verb = "open"
	Click       Verb = "click"
	DoubleClick Verb = "double-click"
	RightClick  Verb = "right-click"
	Hover       Verb = "hover over"
	Drag        Verb = "drag"
	Type        Verb = "type"
	Clear       Verb = "clear"
	Select      Verb = "select"
	Check       Verb = "check"
	Uncheck     Verb = "uncheck"
	Pick        Verb = "pick"
	Set         Verb = "set"
	Press       Verb = "press"
	Scroll      Verb = "scroll"
	Upload      Verb = "upload"
	Download    Verb = "download"
	Back        Verb = "go back"
	Forward     Verb = "go forward"
	Reload      Verb = "reload"
	Switch      Verb = "switch to"
	CloseTab    Verb = "close the tab"
	RunScript   Verb = "run script"
)

// The verbs that answer a dialog, look at the page, or hold other steps.
const (
	Accept      Verb = "accept"
	Dismiss     Verb = "dismiss"
	Answer      Verb = "answer"
	WaitFor     Verb = "wait for"
	Expect      Verb = "expect"
	Confirm     Verb = "confirm"
	ConfirmGone Verb = "confirm gone"
	FailOn      Verb = "fail on"
	ReadValue   Verb = "read"
	Screenshot  Verb = "screenshot"
	SavePDF     Verb = "save as PDF"
	If          Verb = "if"
	Else        Verb = "else"
	ForEach     Verb = "for each"
)

var (
	acting = []Verb{
		Open, Click, DoubleClick, RightClick, Hover, Drag, Type, Clear, Select, Check, Uncheck, Pick, Set, Press, Scroll,
		Upload, Download, Back, Forward, Reload, Switch, CloseTab, RunScript,
	}
	verbs = slices.Concat(acting, []Verb{Accept, Dismiss, Answer, WaitFor, Expect, Confirm, ConfirmGone, FailOn, ReadValue, Screenshot, SavePDF, If, Else, ForEach})
)

// The subjects of a condition, a read, a download or a loop. With none, it is the Target if there is one, and else the page's text.
const (
	OfURL    = "url"
	OfValue  = "value"
	OfColumn = "column"
)

// The modes of a step, spelled as in a flow file.
const (
	Gone      = "gone"
	Enabled   = "enabled"
	Disabled  = "disabled"
	Checked   = "checked"
	Unchecked = "unchecked"
	Holds     = "holds"
	Not       = "not"

	KeyByKey   = "key by key"
	ByValue    = "by value"
	InNewTab   = "in a new tab"
	NewTab     = "the new tab"
	FirstTab   = "the first tab"
	OnThisPage = "on this page"

	Down   = "down"
	Up     = "up"
	Top    = "top"
	Bottom = "bottom"
)

var (
	subjects = []string{"", OfURL, OfValue, OfColumn}
	modes    = []string{"", Gone, Enabled, Disabled, Checked, Unchecked, Holds, Not, KeyByKey, ByValue, InNewTab, NewTab, FirstTab, OnThisPage, Down, Up, Top, Bottom}
)

// Why a repair added a step. The first two are detours, taken only if they are needed: a notice comes and goes.
const (
	Reveal       = "reveal"
	Notice       = "notice"
	Confirmation = "confirmation"
)

// Step is one line of a flow.
type Step struct {
	Verb Verb `json:"verb"`
	// Depth counts the branches and loops around it. Their steps follow them in the same list, one deeper.
	Depth   int    `json:"depth,omitempty"`
	Subject string `json:"subject,omitempty"`
	Mode    string `json:"mode,omitempty"`
	// Value is the URL, key, option or text that the verb takes. More are its further texts:
	// options, what it is compared with, the answer to a prompt, or a file's name.
	Value  Text    `json:"value,omitempty"`
	More   []Text  `json:"more,omitempty"`
	Target *Target `json:"target,omitempty"`
	// To is where a drag ends. At is a point of that, or else of the Target.
	To *Target `json:"to,omitempty"`
	At *Point  `json:"at,omitempty"`
	// Name is the value that the step sets, and Type its type unless that is string.
	Name string `json:"name,omitempty"`
	Type string `json:"type,omitempty"`
	// Most bounds a loop's turns, and Seconds a wait.
	Most    int    `json:"most,omitempty"`
	Seconds int    `json:"seconds,omitempty"`
	Script  string `json:"script,omitempty"`

	// Added is set for a step that a repair added, and says why.
	Added string `json:"added,omitempty"`
	// Unseen is true for a step of a branch or loop that no attended run has taken.
	Unseen bool `json:"unseen,omitempty"`
	// Evidence is nil until learning has found the control. ToEvidence is that of To.
	Evidence   *Evidence `json:"evidence,omitempty"`
	ToEvidence *Evidence `json:"to_evidence,omitempty"`
	// Row is where learning found the key of a target that has one.
	Row *RowEvidence `json:"row,omitempty"`
	// Relation is how learning found a value that is read to sit by its label.
	Relation string `json:"relation,omitempty"`
	// Echo is where a write step's page showed the key of the row that was picked before it: in its "form", "dialog" or "heading".
	Echo string `json:"echo,omitempty"`
	// Awaits are the requests for data with which the page answered the step in both learning runs.
	Awaits []Rule  `json:"awaits,omitempty"`
	Writes []Shape `json:"writes,omitempty"`
}

// Target is the author's description of a control: by Name or by CSS.
type Target struct {
	Name    Text `json:"name,omitempty"`
	CSS     Text `json:"css,omitempty"`
	Section Text `json:"section,omitempty"`
	// Row is the key of the record that holds the control. With no Name or CSS, the control is the record's checkbox.
	Row Text `json:"row,omitempty"`
}

// Point is counted in pixels from a control's top left corner.
type Point struct {
	X int `json:"x"`
	Y int `json:"y"`
}

// Acts reports whether the step gives the page input.
func (s Step) Acts() bool { return slices.Contains(acting, s.Verb) }

// IsDetour reports whether the step is taken only if it is needed.
func (s Step) IsDetour() bool { return s.Added == Reveal || s.Added == Notice }

// Answers reports whether the step answers a dialog of the step before it.
func (s Step) Answers() bool { return s.Verb == Accept || s.Verb == Dismiss || s.Verb == Answer }

// Confirms reports whether the step confirms a write.
func (s Step) Confirms() bool { return s.Verb == Confirm || s.Verb == ConfirmGone }

// Clicks reports whether the step presses a button of the pointer on its target.
func (s Step) Clicks() bool {
	return slices.Contains([]Verb{Click, DoubleClick, RightClick, Drag, Download}, s.Verb) && s.Target != nil
}

// Enters reports whether the step puts its value into a control.
func (s Step) Enters() bool { return slices.Contains([]Verb{Type, Select, Pick, Set, Upload}, s.Verb) }

// Opens reports whether the step's value is an address to load.
func (s Step) Opens() bool { return s.Verb == Open || s.Verb == Download && s.Subject == OfURL }

func (s Step) judges() bool {
	plainWait := s.Verb == WaitFor && s.Target == nil && s.Subject+s.Mode == "" && s.Seconds == 0
	return plainWait || s.Verb == FailOn || s.Confirms()
}

// Texts lists all of the step's texts.
func (s Step) Texts() []Text { return slices.Concat([]Text{s.Value}, s.More, s.Places()) }

// Places lists the texts by which the step finds its controls.
func (s Step) Places() (texts []Text) {
	for _, t := range []*Target{s.Target, s.To} {
		if t != nil {
			texts = append(texts, t.Name, t.CSS, t.Section, t.Row)
		}
	}
	return texts
}

// following returns the steps from steps[i] on that are at the depth and that fit.
func following(steps []Step, i, depth int, fits func(Step) bool) []Step {
	end := i
	for end < len(steps) && steps[end].Depth == depth && fits(steps[end]) {
		end++
	}
	return steps[i:end]
}

// AnswersOf returns the steps that answer the dialogs of steps[i].
func AnswersOf(steps []Step, i int) []Step {
	if !steps[i].Acts() {
		return nil
	}
	return following(steps, i+1, steps[i].Depth, Step.Answers)
}

// Checks returns the steps after steps[i] and its answers that judge its write: everything
// up to its last confirm, and the `fail on` steps after that. It is empty when steps[i] is not a write step.
func Checks(steps []Step, i int) []Step {
	if !steps[i].Acts() {
		return nil
	}
	rest := following(steps, i+1+len(AnswersOf(steps, i)), steps[i].Depth, Step.judges)
	if !slices.ContainsFunc(rest, Step.Confirms) {
		return nil
	}
	for rest[len(rest)-1].Verb == WaitFor {
		rest = rest[:len(rest)-1]
	}
	return rest
}

// IsWrite reports whether a confirm follows steps[i].
func IsWrite(steps []Step, i int) bool { return len(Checks(steps, i)) > 0 }

// BlockEnd returns the index after steps[i] and the steps that it holds.
func BlockEnd(steps []Step, i int) int {
	end := i + 1
	for end < len(steps) && steps[end].Depth > steps[i].Depth {
		end++
	}
	return end
}

// MostTurns returns how often a run can take steps[i].
func MostTurns(steps []Step, i int) int {
	turns, depth := 1, steps[i].Depth
	for _, outer := range slices.Backward(steps[:i]) {
		if outer.Depth < depth {
			turns, depth = turns*max(1, outer.Most), outer.Depth
		}
	}
	return turns
}
