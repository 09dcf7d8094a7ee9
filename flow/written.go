package flow

import (
	"cmp"
	"slices"
	"strings"
)

// Written is a flow file with what a model wrote for it. Learning it asks no model for those parts.
type Written struct {
	Source string `json:"source"`
	// Parts are the keys of the file that the model wrote: "login", "steps", "extract", "ignore" or "writes".
	Parts []string `json:"parts" nullable:"false"`
	// Version is the digest that was learned from it. A version that was made of that one, by a
	// pin, a contract, a watched run or a repair, has the same file, which lacks their changes.
	Version string `json:"version"`
}

var partNames = map[string]string{"login": "the sign-in", "steps": "these steps", "extract": "how the data is read"}

// Authorship tells an approver what of the version a model wrote. It is "" if none did.
func (r Review) Authorship() string {
	if r.Written == nil {
		return ""
	}
	var parts []string
	for _, part := range r.Written.Parts {
		parts = append(parts, cmp.Or(partNames[part], "rules under `"+part+":`"))
	}
	if n := len(parts); n > 1 {
		parts = append(parts[:n-2], parts[n-2]+" and "+parts[n-1])
	}
	s := "A model wrote " + cmp.Or(strings.Join(parts, ", "), "parts of this flow") + "."
	if slices.Contains(r.Written.Parts, "steps") && r.Plan.Writes() {
		s += " It also proposed the `confirm`."
	}
	return s
}
