package flow

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/words"
)

// Models is what a server may ask of models, and what all servers have asked today.
type Models struct {
	ModelSettings
	Today ModelDay `json:"today"`
}

// ModelSettings are a server's settings for models. They hold no keys.
type ModelSettings struct {
	// Fast is null if the server has no model, and Strong unless it has a second.
	Fast   *ModelInfo `json:"fast"`
	Strong *ModelInfo `json:"strong"`
	// Pictures is true if prompts may have screenshots, and Repairs if a model may help with a repair.
	Pictures bool `json:"pictures"`
	Repairs  bool `json:"repairs"`
	// Audit is true if suspicious results are audited without anyone asking.
	Audit        bool        `json:"audit"`
	PromptTokens int         `json:"prompt_tokens"`
	RunBudget    ModelBudget `json:"run_budget"`
	DayBudget    ModelBudget `json:"day_budget"`
}

// ModelInfo describes a model that is configured.
type ModelInfo struct {
	// Name is the provider and the name, as in the settings.
	Name string `json:"name"`
	// Origin is that of its base URL, whose other parts may be secret. It is null for the provider's own.
	Origin *string `json:"origin"`
	// Priced is false if the cost of its calls is unknown.
	Priced bool `json:"priced"`
}

// ModelBudget limits calls. A member that is 0 sets no limit.
type ModelBudget struct {
	Calls int64 `json:"calls"`
	// Tokens counts input and output.
	Tokens  int64   `json:"tokens"`
	Dollars float64 `json:"cost_usd"`
}

func (b ModelBudget) String() string {
	var limits []string
	if b.Calls > 0 {
		limits = append(limits, words.Count(int(b.Calls), "call"))
	}
	if b.Tokens > 0 && b.Tokens%1e6 == 0 {
		limits = append(limits, fmt.Sprintf("%dM tokens", b.Tokens/1e6))
	} else if b.Tokens > 0 {
		limits = append(limits, words.Count(int(b.Tokens), "token"))
	}
	if b.Dollars > 0 {
		limits = append(limits, Dollars(&b.Dollars))
	}
	if limits == nil {
		return "no limit"
	}
	return strings.Join(limits, ", ")
}

// ModelDay is what was used in a day, by runs and audits.
type ModelDay struct {
	// Date is in UTC.
	Date string `json:"date"`
	ModelTotal
	// Refusal is what a call would meet now. It is null while the day's budget lasts.
	Refusal *Error `json:"refusal"`
	// Uses divide the total by model and purpose.
	Uses []ModelUse `json:"uses" nullable:"false"`
}

// ModelTotal sums calls up.
type ModelTotal struct {
	Calls int64 `json:"calls"`
	ModelUsage
}

// ModelUse is what one model has used for one purpose.
type ModelUse struct {
	Model   string  `json:"model"`
	Purpose Purpose `json:"purpose"`
	ModelTotal
}

// Describe says in words what so many calls have used.
func (u ModelUsage) Describe(calls int) string {
	s := fmt.Sprintf("%s, %s in", words.Count(calls, "call"), words.Count(int(u.InputTokens), "token"))
	if u.CachedTokens > 0 {
		s += fmt.Sprintf(" (%d cached)", u.CachedTokens)
	}
	return s + fmt.Sprintf(", %d out, cost %s", u.OutputTokens, Dollars(u.Cost))
}

// Dollars writes a cost for people. Only what was free shows as nothing.
func Dollars(cost *float64) string {
	switch {
	case cost == nil:
		return "unknown"
	case *cost > 0 && *cost < 0.0001:
		return "under $0.0001"
	}
	return "$" + strings.TrimSuffix(strings.TrimSuffix(strconv.FormatFloat(*cost, 'f', 4, 64), "0"), "0")
}
