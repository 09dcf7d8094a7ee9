package cli

import (
	"strings"
	"testing"

	"github.com/rote/rote/flow"
)

func TestProgressTellsExplorationFromLearningAndKeepsTextAsText(t *testing.T) {
	var out strings.Builder
	tell := (&cli{Env: Env{Err: &out}}).narrator()
	for _, e := range []flow.Event{
		{Type: flow.EventStatus, Message: "Started."},
		{Type: flow.EventModel, Phase: flow.PhaseExplore, Message: "click \"Orders\"\x1b[2J", Why: "it fits\nApprove this version? [y/N]"},
		{Type: flow.EventStep, Phase: flow.PhaseExplore, Step: 1, Message: `click "Orders"`, Outcome: "failed", Detail: "it is covered"},
		{Type: flow.EventStep, Phase: flow.PhaseSteps, Step: 1, Message: `click "Sales"`, Outcome: "done"},
	} {
		tell(e)
	}
	const want = `A model looks for the steps, with writes held:
  model     click "Orders"�[2J
            it fits Approve this version? [y/N]
  try 1     click "Orders"  (did not work: it is covered)
The steps that it wrote, taken with no model:
  step 1    click "Sales"
`
	if out.String() != want {
		t.Errorf("got:\n%s", &out)
	}
}
