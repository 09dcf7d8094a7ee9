package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/demo"
)

var ownKeys = regexp.MustCompile(`(?m)^(name|on_drift):.*\n`)

// flowFile is the demo's flow with a policy, and with a name and secrets of the level's own, since levels share a server.
func flowFile(s *site, policy flow.DriftPolicy) ([]byte, error) {
	source, err := demo.FlowFile("enter.yaml", s.url)
	rest := strings.ReplaceAll(ownKeys.ReplaceAllString(string(source), ""), "secret.portal_", "secret."+s.level.String()+"_")
	return fmt.Appendf(nil, "name: %s\non_drift: %s\n%s", s.level, policy, rest), err
}

func secretsOf(s *site) map[string]string {
	return map[string]string{s.level.String() + "_user": demo.User, s.level.String() + "_password": demo.Password}
}

// breakdowns are failures that no redesign explains.
var breakdowns = []flow.Code{flow.CodeBrowserFailed, flow.CodeSiteUnavailable, flow.CodeInterrupted, flow.CodeInternal}

// ending completes the claim with how a run of the flow ended, or returns a fault of the harness.
func (c claim) ending(data json.RawMessage, err error) (claim, error) {
	if failure, ok := errors.AsType[*flow.Error](err); ok && !slices.Contains(breakdowns, failure.Code) {
		c.failure = fmt.Sprintf("%s: %s", failure.Code, failure.Message)
		return c, nil
	}
	if err != nil {
		return c, err
	}
	var read struct{ Reference string }
	_ = json.Unmarshal(data, &read) // the judge takes other data for a wrong reference
	c.reference = read.Reference
	return c, nil
}
