// Package providers makes the models that the settings name. It links every provider's SDK, so only programs that ask models import it.
package providers

import (
	"fmt"
	"log/slog"
	"net/http"

	"github.com/rote/rote/internal/model"
	"github.com/rote/rote/internal/model/anthropic"
	"github.com/rote/rote/internal/model/gemini"
	"github.com/rote/rote/internal/model/openai"
)

// Tiers does no I/O and cannot fail, since approved flows must replay whatever ails a model.
// A tier that lacks a key is logged, and fails each prompt by saying so.
func Tiers(settings model.Settings, log *slog.Logger) model.Tiers {
	transport := settings.Transport()
	source := func(e model.Endpoint) model.Source {
		if e.Name == "" {
			return nil
		}
		adapter, err := adapterFor(e, transport)
		if err != nil {
			problem := fmt.Sprintf("the model %s cannot be used: %v.", e, err)
			log.Warn("a model cannot be asked; flows that need none still run", "cause", problem)
			return model.Unusable(problem)
		}
		return model.NewClient(e, adapter, settings.Timeout)
	}
	return model.Tiers{Fast: source(settings.Fast), Strong: source(settings.Strong)}
}

func adapterFor(e model.Endpoint, transport http.RoundTripper) (model.Adapter, error) {
	switch {
	case e.Provider == model.Vertex && e.Key == "" && e.Project == "":
		return nil, fmt.Errorf("it has no project. Set GOOGLE_CLOUD_PROJECT, or an API key in %s, and restart the server", e.KeySetting)
	case e.Provider == model.Vertex:
		return gemini.New(e, transport)
	case e.Provider == model.OpenAI && e.Key == "" && e.BaseURL == "":
		return nil, fmt.Errorf("it has no key. Set %s, or %s for a server of your own, and restart the server", e.KeySetting, e.URLSetting)
	case e.Provider == model.OpenAI:
		return openai.New(e, transport), nil
	case e.Key == "":
		return nil, fmt.Errorf("it has no key. Set %s and restart the server", e.KeySetting)
	case e.Provider == model.Anthropic:
		return anthropic.New(e, transport), nil
	case e.Provider == model.Gemini:
		return gemini.New(e, transport)
	}
	return nil, fmt.Errorf("%s names no known provider", e.Setting)
}
