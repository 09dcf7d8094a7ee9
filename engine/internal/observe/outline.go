package observe

import (
	"context"
	"crypto/rand"
	"strconv"
	"strings"

	"github.com/rote/rote/engine/internal/browser"
)

// Outline is the page in reading order. A heading's line starts with "#", and cells are divided by "|".
type Outline struct {
	Lines []Line
	// Controls are all that are listed, by ref.
	Controls map[int]Holding
}

// Line is a block of text, or a row.
type Line struct {
	Parts    []Part
	InDialog bool
}

// Part is a text, or else the control with the ref.
type Part struct {
	Text string
	Ref  int
}

// Holding is a control with what it holds.
type Holding struct {
	Control `json:"-"`
	At      int `json:"ref"`
	Shown   string
	// Current is true for the one of its kind that is chosen, as a tab may be.
	Checked, Disabled, Current bool
	// Options are the labels of a native list.
	Options []string
}

// OutlineOf lists the controls, and places them in the page's text. Those that have no place come last.
func OutlineOf(ctx context.Context, page *browser.Page) (Outline, error) {
	controls, err := Controls(ctx, page, "")
	if err != nil {
		return Outline{}, err
	}
	type answer struct {
		Text     string
		Holdings []Holding
	}
	o, mark := Outline{Controls: map[int]Holding{}}, "~"+rand.Text()[:6]
	holdings, placed := map[int]Holding{}, map[int]bool{}
	err = each(ctx, page, func(frame *browser.Frame, a answer) {
		for _, h := range a.Holdings {
			holdings[h.At] = h
		}
		o.Lines = append(o.Lines, linesOf(a.Text, mark, frame.InDialog, placed)...)
	}, "outline", mark)
	for _, c := range controls {
		h := holdings[c.Ref]
		h.Control = c
		if o.Controls[c.Ref] = h; !placed[c.Ref] {
			o.Lines = append(o.Lines, Line{[]Part{{Ref: c.Ref}}, c.InDialog})
		}
	}
	return o, err
}

func linesOf(text, mark string, inDialog bool, placed map[int]bool) (lines []Line) {
	depth := 0
	for source := range strings.SplitSeq(text, "\n") {
		line := Line{InDialog: inDialog || depth > 0}
		for i, piece := range strings.Split(source, mark) {
			switch ref, _ := strconv.Atoi(piece); {
			case i%2 == 0 && strings.TrimSpace(piece) != "":
				line.Parts = append(line.Parts, Part{Text: strings.TrimSpace(piece)})
			case i%2 == 0:
			case piece == "dialog":
				depth++
			case piece == "end":
				depth--
			default:
				line.Parts, placed[ref] = append(line.Parts, Part{Ref: ref}), true
			}
		}
		if len(line.Parts) > 0 {
			lines = append(lines, line)
		}
	}
	return lines
}

// Pick remembers a listed control past the next listing, and returns the texts of the records around it, the innermost first.
func Pick(ctx context.Context, c Control) ([]string, error) {
	return call[[]string](ctx, c.Frame, "pick", c.Ref)
}

// IsPicked reports whether a listed control is the one that its frame was last given to remember.
func IsPicked(ctx context.Context, c Control) (bool, error) {
	return call[bool](ctx, c.Frame, "isPicked", c.Ref)
}
