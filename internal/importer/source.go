package importer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/recipe"
)

// source prints the flow file, with each note as a comment at its step.
func (d *draft) source() string {
	var out strings.Builder
	put := func(key, value string) {
		if value != "" {
			fmt.Fprintf(&out, "%s: %s\n", key, flowfile.Scalar(value))
		}
	}
	for _, s := range d.secrets {
		fmt.Fprintf(&out, "# Needs: rote secret set %s --origin %s\n", s.Name, s.Origin)
	}
	put("name", d.name)
	put("description", d.title)
	put("url", d.url)
	allow := slices.DeleteFunc(slices.Clone(d.origins), func(origin string) bool {
		return origin == recipe.OriginOf(d.url) || d.login != nil && origin == recipe.OriginOf(d.login.url)
	})
	for i, origin := range allow {
		allow[i] = strconv.Quote(origin)
	}
	if len(allow) > 0 {
		fmt.Fprintf(&out, "allow: [%s]\n", strings.Join(allow, ", "))
	}
	put("viewport", d.viewport)
	if len(d.files) > 0 {
		out.WriteString("params:\n")
	}
	for _, p := range d.files {
		fmt.Fprintf(&out, "  %s: {type: file, example: %s}\n", p.Name, strconv.Quote(*p.Example))
	}
	if d.login != nil {
		out.WriteString("login:\n")
		put("  url", d.login.url)
		printSteps(&out, d.login.steps, "  ")
		put("  check", d.login.check)
	}
	printSteps(&out, d.steps, "")
	return out.String()
}

func printSteps(out *strings.Builder, steps []*line, indent string) {
	out.WriteString(indent + "steps:\n")
	indent += "  "
	for _, l := range steps {
		var after string
		for _, n := range l.notes {
			if lines := comment(indent, n.String()); n.Kind == flow.NoteConfirm {
				after += lines
			} else {
				out.WriteString(lines)
			}
		}
		if l.Verb != "" {
			out.WriteString(flowfile.StepLine(l.Step, indent))
		}
		out.WriteString(after)
	}
}

// commentWidth is what the dashboard's editor shows without scrolling.
const commentWidth = 70

func comment(indent, text string) (lines string) {
	line := indent + "#"
	for word := range strings.FieldsSeq(text) {
		if len(line)+1+len(word) > commentWidth {
			lines, line = lines+line+"\n", indent+"#  "
		}
		line += " " + word
	}
	return lines + line + "\n"
}
