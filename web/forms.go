package web

import (
	"cmp"
	"strings"

	"github.com/rote/rote/flow"
)

func choices(p flow.PlanParam) []string {
	if p.Type == "boolean" {
		return []string{"true", "false"}
	}
	return p.Options
}

// inputType is never "number", which would let the browser's locale change the digits.
func inputType(p flow.PlanParam) string {
	if p.Type == "date" || p.IsFile() {
		return p.Type
	}
	return "text"
}

// placeholder only hints at the example: filled in, it could be sent by a stray click.
func placeholder(p flow.PlanParam) string {
	switch {
	case p.Default != nil:
		return cmp.Or(*p.Default, "empty") + " (default)"
	case len(choices(p)) > 0:
		return "Choose…"
	case p.Example != nil:
		return "such as " + *p.Example
	}
	return ""
}

// listHint stands below a list's field. Unlike a placeholder, it is still there once an item is typed.
func listHint(p flow.PlanParam) string {
	hint := "One item on each line."
	if len(p.Options) > 0 {
		hint += " Choose from: " + strings.Join(p.Options, ", ") + "."
	}
	if p.Default != nil && *p.Default != "" {
		hint += " For no items, write []."
	}
	return hint
}

func listPlaceholder(p flow.PlanParam) string {
	switch {
	case p.Default != nil && *p.Default == "":
		return "no items (default)"
	case p.Default != nil:
		return *p.Default + "\n(default)"
	case p.Example != nil && *p.Example != "":
		return "such as\n" + *p.Example
	}
	return ""
}

func editorTitle(name string) string {
	if name == "" {
		return "New flow"
	}
	return "Edit " + name
}

func editorAction(name string) string {
	if name == "" {
		return "/new"
	}
	return flowURL(name) + "/edit"
}

const starterFlow = `name: order-count
url: https://portal.example.com/
steps:
  - click "Orders"
extract:
  open_orders: {label: Open orders, type: integer}
schedules:
  - {name: mornings, cron: "0 6 * * *", timezone: UTC}
`

const stepsHelp = `open /invoices
click "Save" in "Billing"
click "Edit" in the row {{number}}
hover over "Reports"
right-click "Report"
drag "Draft" to "Done"
type {{amount}} into "Amount"
select "High" in "Priority"
check "Urgent"
check the row {{number}}
pick {{yesterday}} in "From"
upload {{doc}} to "Attachment"
download "Export"
press Control+s
accept "Are you sure?"
switch to the new tab
wait for "Results"
expect "Loading" is gone
read "Order * placed" as order
if "Choose an account" is visible:
  - click "Main account"
for each n in {{list}}, at most 9:
  - check the row {{n}}
confirm "Invoice * saved"
confirm gone "Draft"
fail on "already exists"`

func setupTitle(reset bool) string {
	if reset {
		return "Set a new password"
	}
	return "Create account"
}
