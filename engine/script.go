package engine

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

func (p *pass) runScript(ctx context.Context, at *place) error {
	if p.page.HoldsSecret() {
		return flow.Errorf(flow.CodeSecretUnavailable, "a document in which a secret was typed is still open, so no script may run. Put `reload` before this step.")
	}
	values := map[string]any{}
	for _, v := range p.recipe.Variables() {
		if text, set := p.values[v.Name]; set {
			values[v.Name] = v.Typed(text)
		}
	}
	if err := p.begin(ctx, at); err != nil {
		return err
	}
	p.scripted = append(p.scripted, p.page.Document())
	result, err := p.page.RunScript(ctx, at.step.Script, values)
	if thrown, ok := errors.AsType[browser.ScriptError](err); ok {
		return flow.Errorf(flow.CodeCheckFailed, "the script threw %s.", p.quote(thrown.Error()))
	} else if err != nil || at.step.Name == "" {
		return err
	}
	if result == nil || string(result) == "null" {
		return flow.Errorf(flow.CodeCheckFailed, "the script returned nothing.")
	}
	text := string(result)
	_ = json.Unmarshal(result, &text) // anything but a string stays JSON
	if text, err = recipe.Canonical(at.step.Type, text); err != nil {
		return flow.Errorf(flow.CodeContractViolated, "%v.", err)
	}
	p.set(at, text)
	return nil
}
