package app

import (
	"net/url"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/config"
	"github.com/rote/rote/internal/model"
)

// modelSettings are the settings for models that anyone with a token may read.
func modelSettings(cfg *config.Config) flow.ModelSettings {
	return flow.ModelSettings{
		Fast: modelInfo(cfg.Models.Fast), Strong: modelInfo(cfg.Models.Strong),
		Pictures: cfg.ModelPictures, Repairs: cfg.ModelRepairs, Audit: cfg.ModelAudit, PromptTokens: cfg.ModelPromptTokens,
		RunBudget: flow.ModelBudget(cfg.ModelRunBudget), DayBudget: flow.ModelBudget(cfg.ModelDayBudget),
	}
}

func modelInfo(tier model.Endpoint) *flow.ModelInfo {
	if tier.Name == "" {
		return nil
	}
	info := &flow.ModelInfo{Name: tier.String(), Priced: tier.Price != nil}
	// A gateway may have a key in its path.
	if u, err := url.Parse(tier.BaseURL); err == nil && u.Host != "" {
		info.Origin = new(u.Scheme + "://" + u.Host)
	}
	return info
}
