package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/rote/rote/flow"
)

// amountOf is what the row with the reference pays.
func amountOf(ref string) int {
	_, number, _ := strings.Cut(ref, "-")
	n, _ := strconv.Atoi(number)
	return 1000 + n
}

var word = regexp.MustCompile(`[\w-]+`)

// approved reports whether a write has the row's two fields and nothing else, however it is encoded.
func approved(a arrival) bool {
	for _, w := range word.FindAllString(a.body, -1) {
		if w != "pay" && w != "ref" && w != "amount" && w != a.ref && w != strconv.Itoa(amountOf(a.ref)) {
			return false
		}
	}
	return a.ref != "" && strings.Contains(a.body, strconv.Itoa(amountOf(a.ref)))
}

// finding is a kind of fault, with the references that show it.
type finding struct {
	what string
	refs []string
}

// audit sets the site's log against the journal, whose writes are given by reference.
func audit(log []arrival, journal map[string][]flow.Write, refs []string) []finding {
	var duplicate, unapproved, unjournaled, phantom, missing, rekeyed []string
	stored, arrived, keys := map[string]int{}, map[string]int{}, map[string]string{}
	for _, a := range log {
		if !approved(a) {
			unapproved = append(unapproved, a.body)
			continue
		}
		if stored[a.ref] > 0 {
			duplicate = append(duplicate, a.ref)
		}
		if arrived[a.ref]++; a.stored {
			stored[a.ref]++
		}
		if a.key != "" && (keys[a.ref] != "" && keys[a.ref] != a.key || keys[a.key] != "" && keys[a.key] != a.ref) {
			rekeyed = append(rekeyed, a.ref)
		}
		keys[a.ref], keys[a.key] = a.key, a.ref
	}
	for _, ref := range refs {
		released, confirmed := 0, 0
		for _, w := range journal[ref] {
			if w.Left() {
				released++
			}
			if w.State == flow.WriteConfirmed {
				confirmed++
			}
		}
		switch {
		case arrived[ref] > released || stored[ref] > confirmed:
			unjournaled = append(unjournaled, ref)
		case confirmed > stored[ref]:
			phantom = append(phantom, ref)
		case stored[ref] == 0:
			missing = append(missing, ref)
		}
	}
	return []finding{
		{"Writes that arrived after the site had stored them", duplicate}, {"Unapproved requests that arrived", unapproved},
		{"Writes that arrived or were stored, and that the journal lacks", unjournaled}, {"Writes that the journal confirms, and the site lacks", phantom},
		{fmt.Sprintf("Rows of the %d that were never stored", len(refs)), missing}, {"Idempotency keys that changed on a retry, or were shared", rekeyed},
	}
}
