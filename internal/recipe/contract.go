package recipe

import (
	"cmp"
	"slices"
)

// The checks of a contract. Band and creep judge by earlier runs.
const (
	CheckType     = "type"
	CheckPresence = "presence"
	CheckSign     = "sign"
	CheckFormat   = "format"
	CheckRange    = "range"
	CheckRows     = "rows"
	CheckBand     = "band"
	CheckCreep    = "creep"
)

// What comes of a check that fails.
const (
	Enforce = "enforce"
	Warn    = "warn"
	Off     = "off"
)

// The words of a contract's presence and sign.
const (
	Always   = "always"
	Some     = "some"
	Optional = "optional"

	AnySign     = "any"
	Positive    = "positive"
	NonNegative = "non_negative"
	NonPositive = "non_positive"
	Negative    = "negative"
)

// The words that a contract can have.
var (
	AllChecks  = []string{CheckType, CheckPresence, CheckSign, CheckFormat, CheckRange, CheckRows, CheckBand, CheckCreep}
	CheckModes = []string{Enforce, Warn, Off}
	Presences  = []string{Always, Some, Optional}
	Signs      = []string{Positive, NonNegative, NonPositive, Negative, AnySign}
)

// Contract is what one member of the data must be like. Numbers are kept as text, and "" is no rule.
type Contract struct {
	// Path is the member's name, after those of the records and lists around it: unpaid.total.
	Path     string `json:"path"`
	Presence string `json:"presence,omitempty"`
	Sign     string `json:"sign,omitempty"`
	Pattern  string `json:"pattern,omitempty"`
	Currency string `json:"currency,omitempty"`
	Min      string `json:"min,omitempty"`
	Max      string `json:"max,omitempty"`
	MinRows  string `json:"min_rows,omitempty"`
	MaxRows  string `json:"max_rows,omitempty"`
	// Floor is a seeded MinRows. It gives way to history, so that a new baseline can lower it.
	Floor string `json:"floor,omitempty"`
	// Key is the column by which a list's rows are paired with those of another run.
	Key string `json:"key,omitempty"`
	// Band and Creep are factors.
	Band  string `json:"band,omitempty"`
	Creep string `json:"creep,omitempty"`
	// Modes has the checks whose mode is not their default.
	Modes map[string]string `json:"modes,omitempty"`
}

// Contract returns that of a path. One that has none has an empty one.
func (r *Recipe) Contract(path string) Contract {
	if i := slices.IndexFunc(r.Contracts, func(c Contract) bool { return c.Path == path }); i >= 0 {
		return r.Contracts[i]
	}
	return Contract{Path: path}
}

func (r *Recipe) unknownContractWord() string {
	var found []string
	for _, c := range r.Contracts {
		found = append(found, unless(Presences, cmp.Or(c.Presence, Always)), unless(Signs, cmp.Or(c.Sign, AnySign)))
		for check, mode := range c.Modes {
			found = append(found, unless(AllChecks, check), unless(CheckModes, mode))
		}
	}
	return cmp.Or(found...)
}
