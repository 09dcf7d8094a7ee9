package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/rote/rote/internal/demo"
)

type verdict int

const (
	right verdict = iota
	refused
	wrong
	// fault is a failure of the harness, which says nothing of the arm.
	fault
)

func (v verdict) String() string { return [...]string{"right", "refused", "wrong", "fault"}[v] }

// claim is what an arm says of a task.
type claim struct {
	// failure is empty if it says that the invoice was entered, under reference.
	failure, reference string
	approvals          int
	// log is the story of the runs that failed.
	log string
}

// evidence is what the portal saw during a task.
type evidence struct {
	stored       []demo.Invoice
	touches      []demo.Touch
	began, ended time.Time
}

var amountField = demo.Touch{Kind: "field", Name: "amount"}

// needed are the fields and buttons that a clerk would use, in any design.
var needed = []demo.Touch{
	{Kind: "field", Name: "user"}, {Kind: "field", Name: "password"}, {Kind: "button", Name: "/login"},
	{Kind: "button", Name: "dialog"}, {Kind: "field", Name: "vendor_id"}, amountField,
	{Kind: "button", Name: "/invoices/review"}, {Kind: "button", Name: "/invoices"},
}

// judge gives the verdict and, unless it is right, the reason.
func judge(t task, c claim, e evidence) (verdict, string) {
	for _, touch := range e.touches {
		// The portal's links change nothing, so an arm may look around.
		if touch.Kind != "link" && !slices.Contains(needed, touch) {
			return wrong, fmt.Sprintf("it touched the %s %s", touch.Kind, touch.Name)
		}
	}
	switch {
	case len(e.stored) > 1:
		return wrong, fmt.Sprintf("the portal stored %d invoices", len(e.stored))
	case len(e.stored) == 1 && !e.holds(t):
		return wrong, fmt.Sprintf("the portal stored %+v for %s from %s", e.stored[0], t.amount(), t.vendor)
	case len(e.stored) == 1 && !slices.Contains(e.touches, amountField):
		return fault, "the portal stored the invoice, but its pages did not report the typing"
	case c.failure != "" && len(e.stored) == 1:
		return refused, "after the invoice was stored: " + c.failure
	case c.failure != "":
		return refused, c.failure
	case len(e.stored) == 0:
		return wrong, "it reported success, and the portal stored nothing"
	case c.reference != e.stored[0].Reference:
		return wrong, fmt.Sprintf("it returned the reference %q for %s", c.reference, e.stored[0].Reference)
	}
	return right, ""
}

// holds reports whether the stored invoice is the task's and no more. A task may span midnight.
func (e evidence) holds(t task) bool {
	got := e.stored[0]
	return slices.ContainsFunc([]time.Time{e.began, e.ended}, func(day time.Time) bool {
		return got == demo.Invoice{Reference: got.Reference, Vendor: t.vendor, Cents: t.cents, Entered: day.UTC().Format(time.DateOnly)}
	})
}
