package model

import (
	"maps"
	"regexp"

	"github.com/rote/rote/flow"
)

// headrooms are the tokens that are allowed for reasoning, on top of the reply's own.
var headrooms = []int{0, 2 << 10, 8 << 10, 30 << 10}

var (
	schemaOption = Option{"schema", regexp.MustCompile(`(?i)schema|response_format|output_config|output.format|structured output|json mode|grammar`)}
	// A server that faults one schema takes others.
	saysBadSchema = regexp.MustCompile(`(?i)invalid schema|format\.schema|schema conversion|too (complex|many)|grammar`)
	saysLessRoom  = regexp.MustCompile(`(?i)max_?(completion_|output_?)?tokens.*(too large|maximum|at most|less than|range|must be|exceed)|in the completion|output tokens`)
)

// fit is how requests are cut to what a server takes. Its map is replaced and never changed, so copies are safe.
type fit struct {
	without map[string]bool
	// level is an index of headrooms.
	level int
	// grown and shrunk keep the room from going both ways within one prompt. oneSchema says that only this prompt's was rejected.
	grown, shrunk, oneSchema bool
}

func (f fit) request(prompt flow.Prompt) Request {
	prompt.MaxTokens += headrooms[f.level]
	if f.without[schemaOption.Name] && prompt.Schema != nil {
		prompt.Text += "\n\nReply with only a JSON object that fits this JSON Schema:\n" + string(prompt.Schema)
		prompt.Schema = nil
	}
	return Request{Prompt: prompt, Without: f.without}
}

// grow makes more room after a reply that was cut off, and reports whether that could help.
func (f *fit) grow(cutOff *fault) bool {
	if f.grown && (cutOff.early || cutOff.status != 0) || f.shrunk || f.level == len(headrooms)-1 {
		return false
	}
	f.level, f.grown = f.level+1, true
	return true
}

// yield gives up what the server complained of, and reports whether there was anything.
func (f *fit) yield(complaint *fault, sent Request, options []Option) bool {
	if complaint.kind != rejected && complaint.kind != tooLong && complaint.status != 500 {
		return false
	}
	if saysLessRoom.MatchString(complaint.said) {
		if f.grown {
			complaint.kind = truncated
		}
		if f.grown || f.level == 0 {
			return false
		}
		f.level, f.shrunk = f.level-1, true
		return true
	}
	if sent.Schema != nil {
		options = append([]Option{schemaOption}, options...)
	}
	for _, option := range options {
		if complaint.kind == tooLong || f.without[option.Name] || !option.Rejected.MatchString(complaint.said) {
			continue
		}
		f.without = union(f.without, map[string]bool{option.Name: true})
		f.oneSchema = f.oneSchema || option == schemaOption && saysBadSchema.MatchString(complaint.said)
		return true
	}
	return false
}

// learn keeps what made a prompt succeed, so that later ones start with it.
func (f *fit) learn(worked fit) {
	dropped := maps.Clone(worked.without)
	if worked.oneSchema {
		delete(dropped, schemaOption.Name)
	}
	f.without = union(f.without, dropped)
	if worked.grown || worked.shrunk {
		f.level = worked.level
	}
}

func union(a, b map[string]bool) map[string]bool {
	both := map[string]bool{}
	maps.Copy(both, a)
	maps.Copy(both, b)
	return both
}
