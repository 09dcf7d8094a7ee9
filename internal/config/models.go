package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/model"
	"github.com/rote/rote/internal/words"
)

// providerVariables are the providers' usual variables. Other programs read them too, so they are checked only if a tier uses them.
type providerVariables struct {
	anthropicKey, anthropicURL      string
	openaiKey, openaiURL            string
	geminiKey, googleKey, geminiURL string
	project, credentials            string
	location, region                string
}

// variable is the name and value of one of them.
type variable struct{ name, value string }

func (v providerVariables) of(provider string) (key, baseURL variable) {
	switch {
	case provider == model.Anthropic:
		return variable{"ANTHROPIC_API_KEY", v.anthropicKey}, variable{"ANTHROPIC_BASE_URL", v.anthropicURL}
	case provider == model.OpenAI:
		return variable{"OPENAI_API_KEY", v.openaiKey}, variable{"OPENAI_BASE_URL", v.openaiURL}
	case provider == model.Vertex:
		return variable{}, variable{}
	case v.geminiKey == "" && v.googleKey != "":
		return variable{"GOOGLE_API_KEY", v.googleKey}, variable{"GOOGLE_GEMINI_BASE_URL", v.geminiURL}
	}
	return variable{"GEMINI_API_KEY", v.geminiKey}, variable{"GOOGLE_GEMINI_BASE_URL", v.geminiURL}
}

// resolveModels completes the tiers from the settings that bear on each other.
func (c *Config) resolveModels() error {
	m := &c.Models
	m.RootCAs, m.Proxy = c.RootCAs, c.ProxyFor()
	m.Fast.Setting, m.Strong.Setting = "ROTE_MODEL", "ROTE_MODEL_STRONG"
	switch {
	case m.Fast.Name == "" && m.Strong.Name != "":
		return errors.New("ROTE_MODEL_STRONG is set, and ROTE_MODEL is not: a single model goes in ROTE_MODEL")
	case m.Fast.Name == "" && c.ModelAudit:
		return errors.New("ROTE_MODEL_AUDIT needs a model: set ROTE_MODEL")
	}
	fast, strong := m.Fast, m.Strong
	return cmp.Or(c.resolveTier(&m.Fast, strong), c.resolveTier(&m.Strong, fast))
}

func (c *Config) resolveTier(tier *model.Endpoint, other model.Endpoint) (err error) {
	tier.URLSetting, tier.KeySetting = tier.Setting+"_BASE_URL", tier.Setting+"_KEY"
	if tier.Name == "" {
		return nil
	}
	key, home := c.providers.of(tier.Provider)
	// The provider's key goes to one address only. Where the tiers have two, it is for the provider's own.
	elsewhere := tier.BaseURL != "" && other.Provider == tier.Provider && other.BaseURL != tier.BaseURL
	if tier.Key == "" && key.name != "" && !elsewhere {
		tier.Key, tier.KeySetting = key.value, key.name
	}
	if strings.ContainsFunc(tier.Key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fmt.Errorf("%s holds a space, a line break or another character that no key has", tier.KeySetting)
	}
	if tier.BaseURL == "" && home.value != "" {
		tier.URLSetting = home.name
		if tier.BaseURL, err = baseURL(home.value); err != nil {
			return fmt.Errorf("%s: %w", home.name, err)
		}
	}
	if tier.Provider == model.Vertex {
		tier.Project, tier.CredentialsFile = c.providers.project, c.providers.credentials
		tier.Location = cmp.Or(c.providers.location, c.providers.region, "global")
	}
	if price, known := c.prices[tier.String()]; known {
		tier.Price = &price
	} else if c.ModelRunBudget.Dollars > 0 || c.ModelDayBudget.Dollars > 0 {
		budget := "ROTE_MODEL_DAY_BUDGET"
		if c.ModelRunBudget.Dollars > 0 {
			budget = "ROTE_MODEL_RUN_BUDGET"
		}
		return fmt.Errorf("%s has a limit in dollars, and %s has no price: add `%[2]s: input N, output N` to ROTE_MODEL_PRICES", budget, tier)
	}
	return nil
}

func setModel(tier *model.Endpoint, s string) error {
	provider, name, _ := strings.Cut(s, "/")
	if name == "" || strings.ContainsAny(name, "\r\n") {
		return errors.New("write it as provider/name, where the provider is anthropic, openai, gemini or vertex")
	}
	known := []string{model.Anthropic, model.OpenAI, model.Gemini, model.Vertex}
	if !slices.Contains(known, strings.ToLower(provider)) {
		return fmt.Errorf("%q is not a provider (Ollama, vLLM and the like are openai/NAME with a base URL); %s", provider, words.Suggest(provider, known))
	}
	tier.Provider, tier.Name = strings.ToLower(provider), name
	return nil
}

// baseURL never quotes its input, which may hold a key.
func baseURL(s string) (string, error) {
	u, err := url.Parse(s)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || u.RawQuery+u.Fragment != "" {
		return "", errors.New("write it as http://127.0.0.1:11434/v1, with no user name, password or query")
	}
	return strings.TrimRight(u.String(), "/"), nil
}

func promptTokens(s string) (int, error) {
	n, err := strconv.Atoi(s)
	if err != nil || n < 2000 || n > 1_000_000 {
		return 0, fmt.Errorf("%q is not a number from 2000 to 1000000", s)
	}
	return n, nil
}
