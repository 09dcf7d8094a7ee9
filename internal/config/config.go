// Package config reads the server's settings from flags and the environment.
package config

import (
	"crypto/x509"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/mcp"
	"github.com/rote/rote/internal/model"
)

//go:generate go run ./gendoc ../../docs/settings.md

// Config is the server's settings.
type Config struct {
	Listen, PublicURL, DataDir string
	DatabaseURL, AdminToken    string
	SecretKey                  []byte
	SecretMap                  map[string]MappedSecret
	Workers                    int
	Roles                      []string
	Browser                    string
	AutoInstall                bool
	StepTimeout, RunTimeout    time.Duration
	WatchTimeout               time.Duration
	Browsers                   int
	BrowserIdle                time.Duration
	RootCAs                    *x509.CertPool
	Proxy                      *url.URL
	NoProxy                    string
	LogJSON                    bool
	LogLevel                   slog.Level
	Demo                       bool
	DemoListen                 string
	MCPTools                   mcp.Filter
	MCPWrites                  mcp.Writes

	Models                                  model.Settings
	ModelPictures, ModelRepairs, ModelAudit bool
	ModelPromptTokens                       int
	ModelRunBudget, ModelDayBudget          model.Budget
	prices                                  map[string]model.Price
	providers                               providerVariables
}

// The roles that a server process can have.
const (
	RoleWeb       = "web"
	RoleScheduler = "scheduler"
	RoleWorker    = "worker"
)

// Has reports whether the process has the role.
func (c *Config) Has(role string) bool { return slices.Contains(c.Roles, role) }

// Setting is one row of the table that makes the flags, --help and the reference page.
type Setting struct {
	Flag, Default, Help string
	// Secret settings can also be read from a file.
	Secret bool
	set    func(c *Config, value string) error
}

// Env returns the name of the setting's environment variable.
func (s Setting) Env() string { return envName(s.Flag) }

// envName leaves the model providers' variables their usual names.
func envName(flag string) string {
	name := strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
	if owner, _, _ := strings.Cut(flag, "-"); slices.Contains([]string{"anthropic", "openai", "gemini", "google"}, owner) {
		return name
	}
	return "ROTE_" + name
}

func into[T any](field func(*Config) *T, parse func(string) (T, error)) func(*Config, string) error {
	return func(c *Config, value string) (err error) {
		*field(c), err = parse(value)
		return err
	}
}

// Settings lists every setting.
var Settings = []Setting{
	{"listen", "127.0.0.1:8080", "Address of the dashboard, the API and the metrics.", false,
		into(func(c *Config) *string { return &c.Listen }, address)},
	{"public-url", "", "Where people reach the server, if not at the listen address. Its host name passes the Host check.", false,
		into(func(c *Config) *string { return &c.PublicURL }, flowfile.ParseOrigin)},
	{"data-dir", "", "Directory of the private Postgres and the secret key. Unset: rote in $XDG_DATA_HOME or ~/.local/share.", false,
		into(func(c *Config) *string { return &c.DataDir }, filepath.Abs)},
	{"database-url", "", "Postgres 14 or newer. Unset: a private one in the data directory.", true,
		into(func(c *Config) *string { return &c.DatabaseURL }, text)},
	{"secret-key", "", "32 bytes in base64, which encrypt the secrets and saved sessions. Unset: made and kept in the data directory.", true,
		into(func(c *Config) *[]byte { return &c.SecretKey }, ParseKey)},
	{"secret-map", "", "YAML that maps secrets to variables or files: `NAME: {env: VARIABLE, origins: [URL]}`, or `file: PATH`.", true,
		into(func(c *Config) *map[string]MappedSecret { return &c.SecretMap }, secretMap)},
	{"admin-token", "", "An API token that works for as long as this is set.", true,
		into(func(c *Config) *string { return &c.AdminToken }, text)},
	{"workers", "4", "Runs that this process takes at a time.", false,
		into(func(c *Config) *int { return &c.Workers }, workers)},
	{"roles", "web,scheduler,worker", "What this process does. A scheduler also sends the webhooks' messages.", false,
		into(func(c *Config) *[]string { return &c.Roles }, roles)},
	{"browser", "", "Path of a Chromium. Unset: one is looked for, a headless shell first.", false,
		into(func(c *Config) *string { return &c.Browser }, text)},
	{"auto-install", "true", "Fetch a missing driver, browser or Postgres. As root, the package manager may be used.", false,
		into(func(c *Config) *bool { return &c.AutoInstall }, boolean)},
	{"step-timeout", "30s", "Time limit of a step.", false,
		into(func(c *Config) *time.Duration { return &c.StepTimeout }, duration)},
	{"run-timeout", "10m", "Time limit of a run, not counting the time that it waits for a person or for another run to sign in.", false,
		into(func(c *Config) *time.Duration { return &c.RunTimeout }, duration)},
	{"watch-timeout", "10m", "How long a run waits for a one-time code, a live browser for each decision, and a watched run too unless its flow says.", false,
		into(func(c *Config) *time.Duration { return &c.WatchTimeout }, duration)},
	{"browsers", "4", "Live browsers that this process keeps open at a time. 0 turns them off.", false,
		into(func(c *Config) *int { return &c.Browsers }, workers)},
	{"browser-idle", "15m", "How long a live browser stays open while nobody uses or watches it, and it holds nothing.", false,
		into(func(c *Config) *time.Duration { return &c.BrowserIdle }, duration)},
	{"ca-file", "", "A PEM file of private CAs, which are trusted for sites, models and webhooks as well as the system's.", false,
		into(func(c *Config) **x509.CertPool { return &c.RootCAs }, certificates)},
	{"upstream-proxy", "", "An http or https proxy through which sites, models and webhooks are reached, with a user name and password if it needs them.", true,
		into(func(c *Config) **url.URL { return &c.Proxy }, proxy)},
	{"no-proxy", "", "Hosts, domains and address ranges that are reached directly, separated by commas. Loopback always is.", false,
		into(func(c *Config) *string { return &c.NoProxy }, text)},
	{"model", "", "The model that learns from goals, as `provider/name`. The providers are anthropic, openai, gemini and vertex.", false,
		func(c *Config, value string) error { return setModel(&c.Models.Fast, value) }},
	{"model-base-url", "", "Where that model is served, if not by its provider: `http://127.0.0.1:11434/v1` for Ollama.", false,
		into(func(c *Config) *string { return &c.Models.Fast.BaseURL }, baseURL)},
	{"model-key", "", "The key for that model alone. Unset: its provider's usual variable.", true,
		into(func(c *Config) *string { return &c.Models.Fast.Key }, text)},
	{"model-strong", "", "A second model, which takes over when the first abstains or stalls.", false,
		func(c *Config, value string) error { return setModel(&c.Models.Strong, value) }},
	{"model-strong-base-url", "", "Where the strong model is served, if not by its provider.", false,
		into(func(c *Config) *string { return &c.Models.Strong.BaseURL }, baseURL)},
	{"model-strong-key", "", "The key for the strong model alone. Unset: its provider's usual variable.", true,
		into(func(c *Config) *string { return &c.Models.Strong.Key }, text)},
	{"model-timeout", "2m", "Time limit of one call to a model.", false,
		into(func(c *Config) *time.Duration { return &c.Models.Timeout }, duration)},
	{"model-prices", "", "US dollars for a million tokens: `provider/name: input 1, output 5, cache read 0.1, cache write 1.25`, with `;` between models. Unset: costs are unknown.", false,
		into(func(c *Config) *map[string]model.Price { return &c.prices }, prices)},
	{"model-pictures", "false", "Also show models a screenshot, with its secrets covered.", false,
		into(func(c *Config) *bool { return &c.ModelPictures }, boolean)},
	{"model-repairs", "true", "Ask a model for a repair when none is found without one.", false,
		into(func(c *Config) *bool { return &c.ModelRepairs }, boolean)},
	{"model-prompt-tokens", "8000", "The most tokens of text in a prompt; 2000 or more.", false,
		into(func(c *Config) *int { return &c.ModelPromptTokens }, promptTokens)},
	{"model-run-budget", "200 calls, 2M tokens", "What one run may use: limits such as `200 calls, 2M tokens, $5`, or `none`. Dollars need prices.", false,
		into(func(c *Config) *model.Budget { return &c.ModelRunBudget }, budget)},
	{"model-day-budget", "2000 calls, 20M tokens", "What all runs together may use in a day, in the same form.", false,
		into(func(c *Config) *model.Budget { return &c.ModelDayBudget }, budget)},
	{"model-audit", "false", "Have a model look at suspicious results. It can flag one for a person, and never clear one.", false,
		into(func(c *Config) *bool { return &c.ModelAudit }, boolean)},
	{"anthropic-api-key", "", "The key for anthropic models.", true,
		into(func(c *Config) *string { return &c.providers.anthropicKey }, text)},
	{"anthropic-base-url", "", "Stands in for Anthropic's own address.", false,
		into(func(c *Config) *string { return &c.providers.anthropicURL }, text)},
	{"openai-api-key", "", "The key for openai models. A server at a base URL may need none.", true,
		into(func(c *Config) *string { return &c.providers.openaiKey }, text)},
	{"openai-base-url", "", "Stands in for OpenAI's own address.", false,
		into(func(c *Config) *string { return &c.providers.openaiURL }, text)},
	{"gemini-api-key", "", "The key for gemini models.", true,
		into(func(c *Config) *string { return &c.providers.geminiKey }, text)},
	{"google-api-key", "", "The key for gemini models, if GEMINI_API_KEY is unset.", true,
		into(func(c *Config) *string { return &c.providers.googleKey }, text)},
	{"google-gemini-base-url", "", "Stands in for the Gemini API's own address.", false,
		into(func(c *Config) *string { return &c.providers.geminiURL }, text)},
	{"google-cloud-project", "", "The project of vertex models.", false,
		into(func(c *Config) *string { return &c.providers.project }, text)},
	{"google-cloud-location", "", "The region of vertex models. Unset: GOOGLE_CLOUD_REGION, or else global.", false,
		into(func(c *Config) *string { return &c.providers.location }, text)},
	{"google-cloud-region", "", "Another name for GOOGLE_CLOUD_LOCATION.", false,
		into(func(c *Config) *string { return &c.providers.region }, text)},
	{"google-application-credentials", "", "Path of the credentials for vertex models. Unset: Google's default credentials, which are looked for at the first call.", false,
		into(func(c *Config) *string { return &c.providers.credentials }, text)},
	{"mcp-tools", "*", "The tools that `/mcp` offers: patterns such as `read_*,!read_payroll`. `!*` offers none.", false,
		into(func(c *Config) *mcp.Filter { return &c.MCPTools }, mcp.ParseFilter)},
	{"mcp-writes", "off", "Whether `/mcp` offers flows that write: off, confirm (the client asks its user) or watch (an approver releases each write).", false,
		into(func(c *Config) *mcp.Writes { return &c.MCPWrites }, mcp.ParseWrites)},
	{"log-format", "text", "text or json.", false,
		into(func(c *Config) *bool { return &c.LogJSON }, isJSON)},
	{"log-level", "info", "debug, info, warn or error.", false,
		func(c *Config, value string) error { return c.LogLevel.UnmarshalText([]byte(value)) }},
	{"demo", "false", "Also serve a sample portal, and learn three flows on it. The default data directory becomes rote-demo.", false,
		into(func(c *Config) *bool { return &c.Demo }, boolean)},
	{"demo-listen", "127.0.0.1:8081", "Address of the sample portal.", false,
		into(func(c *Config) *string { return &c.DemoListen }, address)},
}

// Load reads flags, which win over the environment. It returns flag.ErrHelp if help was asked for.
func Load(args []string, getenv func(string) string) (*Config, error) {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	given := map[string]string{}
	for _, s := range Settings {
		define := flags.Func
		if s.Default == "true" || s.Default == "false" {
			define = flags.BoolFunc
		}
		define(s.Flag, "", func(v string) error { given[s.Flag] = v; return nil })
		if s.Secret {
			define(s.Flag+"-file", "", func(v string) error { given[s.Flag+"-file"] = v; return nil })
		}
	}
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if flags.NArg() > 0 {
		return nil, fmt.Errorf("unexpected argument %q: the server takes only flags", flags.Arg(0))
	}
	c := &Config{}
	for _, s := range Settings {
		value, err := s.value(given, getenv)
		if err == nil && value != "" {
			err = s.set(c, value)
		}
		if err != nil {
			return nil, fmt.Errorf("%s (--%s): %w", s.Env(), s.Flag, err)
		}
	}
	err := c.resolveModels()
	if err == nil && c.DataDir == "" {
		c.DataDir, err = DefaultDataDir(getenv, c.Demo)
	}
	return c, err
}

func (s Setting) value(given map[string]string, getenv func(string) string) (string, error) {
	for _, lookup := range []func(string) string{
		func(flag string) string { return given[flag] },
		func(flag string) string { return getenv(envName(flag)) },
	} {
		value, file := strings.TrimSpace(lookup(s.Flag)), lookup(s.Flag+"-file")
		switch {
		case s.Secret && file != "" && value != "":
			return "", errors.New("it is set both directly and as a file")
		case s.Secret && file != "":
			data, err := os.ReadFile(file)
			if value = strings.TrimSpace(flowfile.Decode(data)); err == nil && value == "" {
				err = fmt.Errorf("%s is empty", file)
			}
			return value, err
		case value != "":
			return value, nil
		}
	}
	return s.Default, nil
}

// DefaultDataDir returns the data directory of a server that sets none.
func DefaultDataDir(getenv func(string) string, demo bool) (string, error) {
	name := "rote"
	if demo {
		name = "rote-demo"
	}
	if dir := getenv("XDG_DATA_HOME"); dir != "" {
		return filepath.Join(dir, name), nil
	}
	if home := getenv("HOME"); home != "" {
		return filepath.Join(home, ".local", "share", name), nil
	}
	return "", errors.New("there is no home directory: set ROTE_DATA_DIR")
}

// Usage returns the text of --help.
func Usage() string {
	var b strings.Builder
	b.WriteString("Usage: rote-server [flags]\n\nServes Rote. A flag wins over its environment variable.\n")
	for _, s := range Settings {
		fmt.Fprintf(&b, "\n  --%s, %s", s.Flag, s.Env())
		if s.Secret {
			fmt.Fprintf(&b, " (or --%s-file, %s_FILE)", s.Flag, s.Env())
		}
		fmt.Fprintf(&b, "\n      %s", s.Help)
		if s.Default != "" {
			fmt.Fprintf(&b, " Default: %s", s.Default)
		}
	}
	return b.String() + "\n"
}
