package runner

import (
	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/model"
)

// modelsOf returns the worker's models, with their calls on a meter.
func modelsOf(tiers model.Tiers, settings flow.ModelSettings, meter model.Meter) engine.Models {
	models := engine.Models{Pictures: settings.Pictures, NoRepairs: !settings.Repairs, PromptTokens: settings.PromptTokens}
	if tiers.Fast != nil {
		models.Fast = tiers.Fast.For(meter)
	}
	if tiers.Strong != nil {
		models.Strong = tiers.Strong.For(meter)
	}
	return models
}
