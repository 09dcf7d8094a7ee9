package browser

import (
	"sync"

	"github.com/mxschmitt/playwright-go"
)

// Dialog is an alert or a question that a page has opened.
type Dialog struct {
	Question bool
	// Prompt is true for a question that takes a text.
	Prompt  bool
	Message string
	// Answered is true if an Answer was for it. If not, an alert was accepted and a question declined.
	Answered bool
}

// Answer says what to do with a dialog whose message fits.
type Answer struct {
	Fits   func(message string) bool
	Accept bool
	// Text is entered into a prompt, unless it is nil.
	Text *string
}

type dialogs struct {
	dialogsMu sync.Mutex
	opened    []Dialog
	answers   []Answer
}

// Expect sets the answers to the next dialogs, in order. Each is used once.
func (d *dialogs) Expect(answers []Answer) {
	d.dialogsMu.Lock()
	defer d.dialogsMu.Unlock()
	d.answers = answers
}

// Unused counts the answers whose dialogs have not come.
func (d *dialogs) Unused() int {
	d.dialogsMu.Lock()
	defer d.dialogsMu.Unlock()
	return len(d.answers)
}

// Dialogs returns the dialogs that any tab has opened, in order.
func (d *dialogs) Dialogs() []Dialog {
	d.dialogsMu.Lock()
	defer d.dialogsMu.Unlock()
	return d.opened
}

// ForgetDialogs empties that list.
func (d *dialogs) ForgetDialogs() {
	d.dialogsMu.Lock()
	defer d.dialogsMu.Unlock()
	d.opened = nil
}

func (d *dialogs) onDialog(open playwright.Dialog) {
	d.dialogsMu.Lock()
	defer d.dialogsMu.Unlock()
	dialog := Dialog{Question: open.Type() == "confirm" || open.Type() == "prompt", Prompt: open.Type() == "prompt", Message: open.Message()}
	answer := Answer{Accept: !dialog.Question}
	if open.Type() != "beforeunload" {
		if dialog.Answered = len(d.answers) > 0 && d.answers[0].Fits(dialog.Message); dialog.Answered {
			answer, d.answers = d.answers[0], d.answers[1:]
		}
		d.opened = append(d.opened, dialog)
	}
	// An error here means that the page has gone, which its next call reports.
	go func() {
		switch {
		case !answer.Accept:
			_ = open.Dismiss()
		case answer.Text != nil:
			_ = open.Accept(*answer.Text)
		default:
			_ = open.Accept(open.DefaultValue())
		}
	}()
}
