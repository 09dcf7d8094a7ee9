package engine

import "github.com/rote/rote/flow"

// Enforce applies a version's contracts to the result of its replay, as far as they need no earlier
// runs; band and creep are a server's. If one is violated, the result has no data and the error's code is
// flow.CodeContractViolated, which is never retryable. Violations that only warn come with the data.
func Enforce(v *flow.Version, result Result) (Result, []flow.Violation, error) {
	if result.Data == nil {
		return result, nil, nil
	}
	violations, err := v.CheckData(result.Data)
	if failure := flow.Withhold(violations, result.Writes); failure != nil {
		err = failure
	}
	if err != nil {
		result.Data = nil
	}
	return result, violations, err
}
