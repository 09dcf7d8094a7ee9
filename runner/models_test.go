package runner

import (
	"context"
	"testing"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/model"
	"github.com/rote/rote/internal/service"
)

type tier struct {
	name  string
	meter model.Meter
}

func (t tier) For(meter model.Meter) flow.Model { return tier{t.name, meter} }

func (t tier) Ask(context.Context, flow.Prompt) (string, error) { return t.name, nil }

func TestTheEngineIsGivenTheWorkersModelsOnTheRunsMeter(t *testing.T) {
	meter := new(service.Meter)
	got := modelsOf(model.Tiers{Fast: tier{name: "fast"}, Strong: tier{name: "strong"}}, flow.ModelSettings{Pictures: true, PromptTokens: 900}, meter)
	if got != (engine.Models{Fast: tier{"fast", meter}, Strong: tier{"strong", meter}, Pictures: true, NoRepairs: true, PromptTokens: 900}) {
		t.Errorf("got %+v", got)
	}
	if got := modelsOf(model.Tiers{}, flow.ModelSettings{Repairs: true}, meter); got != (engine.Models{}) {
		t.Errorf("with no model, got %+v", got)
	}
}
