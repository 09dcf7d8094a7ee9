package model

import (
	"crypto/x509"
	"net/url"
	"strings"
	"time"
)

// The providers that a model's name may start with.
const (
	Anthropic = "anthropic"
	OpenAI    = "openai"
	Gemini    = "gemini"
	Vertex    = "vertex"
)

// Settings say which models there are, and how to reach them.
type Settings struct {
	// A tier whose Name is empty is not configured.
	Fast, Strong Endpoint
	// Timeout bounds each call.
	Timeout time.Duration
	// RootCAs, if set, replace the system's. Proxy, if set, gives the proxy for a host and port in place of HTTPS_PROXY.
	RootCAs *x509.CertPool
	Proxy   func(address string) *url.URL
}

// Endpoint is one model, and where it is served.
type Endpoint struct {
	Provider, Name string
	// BaseURL is empty for the provider's own service.
	BaseURL, Key string
	// Project, Location and CredentialsFile are for Vertex AI.
	Project, Location, CredentialsFile string
	// Price is nil if it is unknown.
	Price *Price
	// Setting, URLSetting and KeySetting are the variables that an error tells people to change.
	Setting, URLSetting, KeySetting string
}

// String gives the provider and the name, as in the settings.
func (e Endpoint) String() string { return e.Provider + "/" + e.Name }

// Root is the base URL for an SDK that adds the API's version itself. People write it with and without.
func (e Endpoint) Root(version string) string { return strings.TrimSuffix(e.BaseURL, "/"+version) }

// Price is in US dollars for a million tokens.
type Price struct{ Input, Output, CacheRead, CacheWrite float64 }

// Budget bounds what models may use. A limit of 0 is no limit.
type Budget struct {
	// Tokens are input and output together.
	Calls, Tokens int64
	Dollars       float64
}
