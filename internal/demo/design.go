package demo

import "cmp"

// Design is one look of the portal. Each keeps the changes of the one before.
type Design int

// The designs.
const (
	// Unchanged is the design for which the flows are written.
	Unchanged Design = iota
	// Cosmetic has other classes and styles, more wrappers, and a banner.
	Cosmetic
	// Renamed has other ids and wording. Addresses and the names of posted fields stay.
	Renamed
	// Reordered moves links, columns and fields, and adds optional fields that look like the required ones.
	Reordered
	// Confirmed adds a page of news after signing in, a notice over the form, and a review page before the write.
	Confirmed
)

// Designs lists them all, in order.
func Designs() []Design { return []Design{Unchanged, Cosmetic, Renamed, Reordered, Confirmed} }

func (d Design) String() string {
	return [...]string{"unchanged", "cosmetic", "renamed", "reordered", "confirmed"}[d]
}

var newClasses = map[string]string{
	"tiles": "stat-grid", "tile": "card stat", "figure": "stat__value", "notice": "alert", "problem": "alert--error",
}

var newIDs = map[string]string{
	"user": "login-id", "password": "login-secret", "vendor": "inv-supplier", "amount": "inv-gross", "entered": "inv-date",
}

var newWording = map[string]string{
	"Welcome":  "Log in to your account",
	"Username": "User ID",
	"Password": "Your password",
	"Sign in":  "Log in",
	"Sign out": "Log out",

	"Overview":        "Dashboard",
	"Invoices":        "All invoices",
	"New invoice":     "Add invoice",
	"Open balance":    "Outstanding balance",
	"Unpaid invoices": "Outstanding invoices",
	"Vendors":         "Suppliers",
	"Previous":        "Previous page",
	"Next":            "Next page",

	"Enter an invoice": "Add an invoice",
	"Invoice":          "Invoice details",
	"Reference":        "Reference no.",
	"Vendor":           "Supplier",
	"Amount":           "Invoice total",
	"Total":            "Invoice total",
	"Entered":          "Entry date",
	"Save":             "Submit invoice",

	"Invoice saved.":            "Your invoice has been submitted.",
	"The invoice was not saved": "We could not submit your invoice",
	"choose a vendor":           "choose a supplier",
}

// view is what a page shows. Its methods fit the page to the design.
type view map[string]any

func (v view) has(d Design) bool { return v["Design"].(Design) >= d }

func (v view) Cosmetic() bool  { return v.has(Cosmetic) }
func (v view) Reordered() bool { return v.has(Reordered) }
func (v view) Confirmed() bool { return v.has(Confirmed) }

func (v view) Class(old string) string { return v.since(Cosmetic, newClasses, old) }
func (v view) ID(old string) string    { return v.since(Renamed, newIDs, old) }
func (v view) Say(old string) string   { return v.since(Renamed, newWording, old) }

func (v view) since(d Design, changes map[string]string, old string) string {
	if v.has(d) {
		return cmp.Or(changes[old], old)
	}
	return old
}
