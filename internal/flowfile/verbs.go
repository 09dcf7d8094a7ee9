package flowfile

import (
	"fmt"
	"strings"

	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// usage shows each verb in a sentence, with its other spellings. A verb comes before any that is a prefix of it.
var usage = []struct {
	verb    recipe.Verb
	example string
	also    []string
}{
	{recipe.Open, `open /invoices`, nil},
	{recipe.Click, `click "Save"`, []string{"click on"}},
	{recipe.DoubleClick, `double-click "Report"`, []string{"double-click on"}},
	{recipe.RightClick, `right-click "Report"`, []string{"right-click on"}},
	{recipe.Hover, `hover over "Account"`, []string{"hover over", "hover on", "hover"}},
	{recipe.Drag, `drag "Card" to "Done"`, nil},
	{recipe.Type, `type {{amount}} into "Amount"`, nil},
	{recipe.Clear, `clear "Search"`, nil},
	{recipe.Select, `select "High" in "Priority"`, nil},
	{recipe.Check, `check "Urgent"`, nil},
	{recipe.Uncheck, `uncheck "Urgent"`, nil},
	{recipe.Pick, `pick {{day}} in "Due date"`, nil},
	{recipe.Set, `set "Volume" to 40`, nil},
	{recipe.Press, `press Enter`, nil},
	{recipe.Scroll, `scroll to "Totals"`, nil},
	{recipe.Upload, `upload {{doc}} to "Attachment"`, nil},
	{recipe.Download, `download "Export"`, nil},
	{recipe.Back, `go back`, []string{"back"}},
	{recipe.Forward, `go forward`, []string{"forward"}},
	{recipe.Reload, `reload`, []string{"reload the page"}},
	{recipe.Switch, `switch to the new tab`, nil},
	{recipe.CloseTab, `close the tab`, []string{"close tab", "close the popup"}},
	{recipe.RunScript, `run script "return document.title" as title`, nil},
	{recipe.Accept, `accept "Are you sure?"`, []string{"accept the dialog"}},
	{recipe.Dismiss, `dismiss "Are you sure?"`, []string{"dismiss the dialog"}},
	{recipe.Answer, `answer "Name?" with {{name}}`, []string{"answer the dialog"}},
	{recipe.WaitFor, `wait for "Results"`, []string{"wait until"}},
	{recipe.Expect, `expect "Status: Paid"`, []string{"assert"}},
	{recipe.ConfirmGone, `confirm gone "Draft"`, nil},
	{recipe.Confirm, `confirm "Invoice saved"`, nil},
	{recipe.FailOn, `fail on "already exists"`, nil},
	{recipe.ReadValue, `read "Reference" as reference`, nil},
	{recipe.Screenshot, `screenshot as "receipt"`, []string{"take a screenshot"}},
	{recipe.SavePDF, `save as PDF "receipt"`, []string{"save the page as PDF"}},
	{recipe.If, `if "Welcome" is visible:`, nil},
	{recipe.Else, `else:`, []string{"otherwise"}},
	{recipe.ForEach, `for each tag in {{tags}}, at most 10:`, nil},
}

// synonyms are words that do not say enough to be taken for a verb, and the verb to suggest.
var synonyms = map[string]recipe.Verb{
	"fill": recipe.Type, "enter": recipe.Type, "input": recipe.Type, "write": recipe.Type,
	"go": recipe.Open, "goto": recipe.Open, "visit": recipe.Open, "navigate": recipe.Open, "refresh": recipe.Reload,
	"choose": recipe.Select, "tap": recipe.Click, "submit": recipe.Click, "attach": recipe.Upload, "drop": recipe.Drag,
	"tick": recipe.Check, "untick": recipe.Uncheck, "wait": recipe.WaitFor, "sleep": recipe.WaitFor, "verify": recipe.Expect,
	"switch": recipe.Switch, "close": recipe.CloseTab, "save": recipe.SavePDF, "print": recipe.SavePDF, "run": recipe.RunScript,
	"get": recipe.ReadValue, "remember": recipe.ReadValue, "for": recipe.ForEach, "repeat": recipe.ForEach, "while": recipe.ForEach,
}

func (s *scanner) verb() recipe.Verb {
	var verbs []string
	for _, u := range usage {
		if s.oneOf(u.also...) != "" || s.keyword(string(u.verb)) {
			s.example = u.example
			return u.verb
		}
		verbs = append(verbs, string(u.verb))
	}
	first, _, _ := strings.Cut(strings.ToLower(s.rest), " ")
	first = strings.TrimSuffix(first, ":")
	suggestion := words.Suggest(first, verbs)
	for _, u := range usage {
		if synonyms[first] == u.verb {
			suggestion = "write it like `" + u.example + "`"
		}
	}
	s.failWith(fmt.Sprintf("%q is not a verb", words.Clip(first, 40)), suggestion)
	return ""
}
