package playwright

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rote/rote/internal/recipe"
)

// ariaRoles are those that Rote and Playwright give to the same elements.
var ariaRoles = []string{"button", "link", "tab", "menuitem", "menuitemcheckbox", "menuitemradio", "option", "treeitem"}

var boxRoles = []string{"checkbox", "radio", "switch"}

var fieldRoles = []string{"textbox", "searchbox", "spinbutton", "select", "combobox", "listbox", "slider"}

func (s *script) section(title recipe.Text) string {
	if title == "" {
		return "page"
	}
	return call("section", s.text(title))
}

// scope returns the part of the page in which a step's control is.
func (s *script) scope(step recipe.Step, t *recipe.Target, e recipe.Evidence) string {
	scope := s.section(t.Section)
	if e.Layer == recipe.InDialog && t.Section == "" {
		scope = `page.getByRole("dialog").or(page.getByRole("alertdialog"))`
	}
	if t.Row == "" {
		return scope
	}
	column := ""
	if found := step.Row; found != nil && (found.Column == "" || !found.Whole) {
		return s.refuse("a record is found only in a table, by a key that is all of its cell")
	} else if found != nil {
		column = quote(found.Column)
	}
	return "(await " + call("row", scope, s.text(t.Row), column) + ")"
}

// locator goes by the role that learning saw, or else by the kind of control that the verb means.
func (s *script) locator(step recipe.Step, t *recipe.Target, evidence *recipe.Evidence) string {
	if t == nil {
		return `page.locator(":focus")`
	}
	e := *cmp.Or(evidence, &recipe.Evidence{})
	scope, name := s.scope(step, t, e), s.text(t.Name)
	switch enters := step.Enters() || step.Verb == recipe.Clear || step.Mode == recipe.Holds || step.Verb == recipe.ReadValue; {
	case t.CSS != "":
		return fmt.Sprintf("%s.locator(%s).filter({ visible: true })", scope, s.css(t.CSS))
	case t.Name == "":
		return scope + `.getByRole("checkbox")`
	case e.Icon != "":
		return s.refuse("the control has no name but a tooltip")
	case step.Verb == recipe.Select && e.Role == "radio" && t.Row+t.Section != "":
		return s.refuse("a group of radio buttons is found only by its own name")
	case step.Verb == recipe.Select && e.Role == "radio":
		return "(await " + call("box", call("section", name), s.text(step.Value)) + ")"
	case slices.Contains(boxRoles, e.Role), e.Role == "" && (step.Verb == recipe.Check || step.Verb == recipe.Uncheck || step.Mode == recipe.Checked || step.Mode == recipe.Unchecked):
		return "(await " + call("box", scope, name) + ")"
	case slices.Contains(ariaRoles, e.Role):
		return fmt.Sprintf("%s.getByRole(%s, { name: named(%s) })", scope, quote(e.Role), name)
	case e.Role == "file", e.Role == "" && step.Verb == recipe.Upload:
		return fmt.Sprintf("%s.getByLabel(named(%s))", scope, name)
	case slices.Contains(fieldRoles, e.Role) && e.Field != "":
		return call("field", scope, name, quote(e.Field))
	case slices.Contains(fieldRoles, e.Role), e.Role == "" && enters:
		return call("field", scope, name)
	case e.Role == "" && step.Verb != recipe.Hover && step.Verb != recipe.Drag && !step.Acts():
		return call("control", scope, name) + ".or(" + call("field", scope, name) + ")"
	case e.Role == "" && step.Verb != recipe.Hover && step.Verb != recipe.Drag:
		return call("control", scope, name)
	}
	return fmt.Sprintf("%s.getByText(named(%s)).filter({ visible: true })", scope, name)
}

func (s *script) target(step recipe.Step) string { return s.locator(step, step.Target, step.Evidence) }

// condition returns an expression, which may await.
func (s *script) condition(step recipe.Step) string {
	not := ""
	if slices.Contains([]string{recipe.Gone, recipe.Not, recipe.Unchecked}, step.Mode) {
		not = "!"
	}
	var asked string
	switch {
	case step.Subject == recipe.OfURL:
		return not + call("urlIs", list(s.parts(step.Value)))
	case step.Subject == recipe.OfValue && len(step.More) > 0:
		return not + call("same", s.text(step.Value), s.text(step.More[0]))
	case step.Target == nil:
		asked = call("shows", s.phrase(step.Value))
	case step.Mode == recipe.Holds:
		return call("same", "await "+call("contentOf", s.target(step)), s.text(step.Value))
	default:
		asked = s.target(step) + cmp.Or(map[string]string{
			recipe.Enabled: ".isEnabled()", recipe.Disabled: ".isDisabled()", recipe.Checked: ".isChecked()", recipe.Unchecked: ".isChecked()",
		}[step.Mode], ".first().isVisible()")
	}
	if not != "" {
		return "!(await " + asked + ")"
	}
	return "await " + asked
}
