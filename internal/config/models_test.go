package config

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rote/rote/internal/model"
)

func TestModelSettingsAreRead(t *testing.T) {
	c, err := load("--model-pictures", map[string]string{
		"ROTE_MODEL": "openai/Qwen/qwen3:8b", "ROTE_MODEL_BASE_URL": "http://127.0.0.1:11434/v1/", "ROTE_MODEL_STRONG": "vertex/pro", "GOOGLE_CLOUD_PROJECT": "acme", "GOOGLE_CLOUD_REGION": "eu",
		"ROTE_MODEL_PRICES":     "openai/Qwen/qwen3:8b: input 0, output 0; vertex/pro: Input $1.25, output 10, cache read 0.125",
		"ROTE_MODEL_RUN_BUDGET": "1 call, 1.5M tokens, $0.50", "ROTE_MODEL_DAY_BUDGET": "none", "ANTHROPIC_BASE_URL": "another program's",
	})
	if err != nil {
		t.Fatal(err)
	}
	fast, strong := c.Models.Fast, c.Models.Strong
	if fast.Name != "Qwen/qwen3:8b" || fast.BaseURL != "http://127.0.0.1:11434/v1" || *fast.Price != (model.Price{}) ||
		strong.BaseURL != "" || strong.Project != "acme" || strong.Location != "eu" || *strong.Price != (model.Price{Input: 1.25, Output: 10, CacheRead: 0.125, CacheWrite: 1.25}) ||
		c.ModelRunBudget != (model.Budget{Calls: 1, Tokens: 1_500_000, Dollars: 0.5}) || c.ModelDayBudget != (model.Budget{}) ||
		!c.ModelPictures || !c.ModelRepairs || c.ModelAudit || c.ModelPromptTokens != 8000 {
		t.Errorf("got %+v", c)
	}
}

func TestAKeyGoesToOneAddress(t *testing.T) {
	const a, b = " --model-base-url http://a.example", " --model-strong-base-url http://b.example"
	for args, want := range map[string]string{
		"--model openai/x --model-strong anthropic/y":                                           "o OPENAI_API_KEY, a ANTHROPIC_API_KEY",
		"--model openai/x --model-strong gemini/y" + a:                                          "o OPENAI_API_KEY, g GOOGLE_API_KEY",
		"--model openai/x --model-strong openai/y" + a:                                          " ROTE_MODEL_KEY, o OPENAI_API_KEY",
		"--model openai/x --model-strong openai/y" + b:                                          "o OPENAI_API_KEY,  ROTE_MODEL_STRONG_KEY",
		"--model openai/x --model-strong openai/y" + a + b:                                      " ROTE_MODEL_KEY,  ROTE_MODEL_STRONG_KEY",
		"--model openai/x --model-strong openai/y --model-strong-base-url http://a.example" + a: "o OPENAI_API_KEY, o OPENAI_API_KEY",
		"--model openai/x --model-strong vertex/y --model-key own":                              "own ROTE_MODEL_KEY,  ROTE_MODEL_STRONG_KEY",
	} {
		c, err := load(args, map[string]string{"OPENAI_API_KEY": "o", "ANTHROPIC_API_KEY": "a", "GOOGLE_API_KEY": "g"})
		if err != nil {
			t.Fatal(err)
		}
		fast, strong := c.Models.Fast, c.Models.Strong
		if got := fmt.Sprintf("%s %s, %s %s", fast.Key, fast.KeySetting, strong.Key, strong.KeySetting); got != want {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
	// A key that was issued by a gateway must not go to the provider.
	c, err := load("--model openai/x", map[string]string{"OPENAI_API_KEY": "o", "OPENAI_BASE_URL": "https://gateway.example/v1"})
	if err != nil || c.Models.Fast.BaseURL != "https://gateway.example/v1" {
		t.Errorf("got %+v, %v", c.Models.Fast, err)
	}
}

func TestABadModelSettingSaysWhatToWrite(t *testing.T) {
	for _, c := range [][3]string{
		{"ROTE_MODEL", "gpt", "provider/name"},
		{"ROTE_MODEL", "ollama/qwen", "openai/NAME with a base URL"},
		{"ROTE_MODEL", "", "a single model goes in ROTE_MODEL"},
		{"ROTE_MODEL_STRONG", "antropic/x", `did you mean "anthropic"`},
		{"ROTE_MODEL_BASE_URL", "localhost:11434", "http://"},
		{"ROTE_MODEL_BASE_URL", "https://u:c2hvcnQ@a.example", "no user name"},
		{"OPENAI_API_KEY", "Bearer c2hvcnQ", "a space"},
		{"ROTE_MODEL_PROMPT_TOKENS", "1999", "from 2000"},
		{"ROTE_MODEL_PRICES", "openai/x: input 1", "output 5"},
		{"ROTE_MODEL_PRICES", "x: input 1, output 2", "provider/name"},
		{"ROTE_MODEL_PRICES", "openai/x: input -1, output 2", "not a price"},
		{"ROTE_MODEL_RUN_BUDGET", "200", "200 calls"},
		{"ROTE_MODEL_RUN_BUDGET", "1,000 calls", "not a limit"},
		{"ROTE_MODEL_RUN_BUDGET", "0 calls", "allows nothing"},
		{"ROTE_MODEL_RUN_BUDGET", "5 calls, 6 calls", "two limits in calls"},
		{"ROTE_MODEL_DAY_BUDGET", "$5", "openai/x has no price"},
	} {
		env := map[string]string{"ROTE_MODEL": "openai/x", "ROTE_MODEL_STRONG": "gemini/y"}
		env[c[0]] = c[1]
		_, err := load("", env)
		if got := fmt.Sprint(err); !strings.Contains(got, c[0]) || !strings.Contains(got, c[2]) || strings.Contains(got, "c2hvcnQ") {
			t.Errorf("%s=%s: got %s", c[0], c[1], got)
		}
	}
}

func TestSecretsLeaveTheEnvironmentUnlessTheyAreMapped(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "o")
	t.Setenv("GOOGLE_API_KEY", "g")
	c := Config{SecretMap: map[string]MappedSecret{"maps": {Env: "GOOGLE_API_KEY"}}}
	if err := c.ForgetSecrets(); err != nil || os.Getenv("OPENAI_API_KEY") != "" || os.Getenv("GOOGLE_API_KEY") != "g" {
		t.Errorf("the wrong variables are left: %v", err)
	}
}
