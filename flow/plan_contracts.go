package flow

import (
	"github.com/rote/rote/internal/contract"
	"github.com/rote/rote/internal/dataset"
	"github.com/rote/rote/internal/recipe"
)

// PlanContract is what one member of the data must be like.
type PlanContract struct {
	Path   string      `json:"path"`
	Type   string      `json:"type"`
	Checks []PlanCheck `json:"checks"`
	// Rules has each key that the contract can have, other than the modes, with its value or "".
	Rules map[string]string `json:"rules"`
}

// PlanCheck is one check of a contract.
type PlanCheck struct {
	Check string `json:"check"`
	// Expects is "" if the contract has no rule for it.
	Expects string `json:"expects"`
	// Mode is enforce, warn or off.
	Mode string `json:"mode"`
}

func planContracts(r *recipe.Recipe) []PlanContract {
	all := []PlanContract{}
	for _, f := range dataset.Fields(r.Schema()) {
		c := PlanContract{Path: f.Path, Type: f.Type, Rules: contract.Rules(r, f)}
		for _, check := range contract.ChecksOf(f) {
			c.Checks = append(c.Checks, PlanCheck{Check: check, Expects: contract.Describe(r, f, check), Mode: contract.Mode(r, f, check)})
		}
		all = append(all, c)
	}
	return all
}

// contractLines has a line for each check that asks anything. A type is in the lines of the extractors.
func contractLines(contracts []PlanContract) (lines []string) {
	for _, c := range contracts {
		for _, check := range c.Checks {
			if check.Expects != "" && (check.Check != recipe.CheckType || check.Mode != recipe.Enforce) {
				lines = append(lines, c.Path+": "+check.Expects+map[string]string{recipe.Warn: " (warns only)", recipe.Off: " (off)"}[check.Mode])
			}
		}
		if key := c.Rules["key"]; key != "" {
			lines = append(lines, c.Path+": rows are known by "+key)
		}
	}
	return lines
}
