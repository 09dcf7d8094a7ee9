package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/config"
	providers "github.com/rote/rote/internal/model"
)

// benchGoals has a model learn the chosen tasks from their goals, and replays what it leaves.
func benchGoals(ctx context.Context, o options) (err error) {
	if o.env, err = modelSettings(os.Environ()); err != nil {
		return err
	}
	chosen, leftOut, err := withGoals(o.choose(apps()))
	switch {
	case err != nil:
		return err
	case len(chosen) == 0:
		return errors.New(strings.Join(append(leftOut, fmt.Sprintf("no task that has a goal matches %q", o.only)), "\n"))
	case o.check:
		return nil
	}
	b, err := newBenchmark(ctx, o)
	if err != nil {
		return err
	}
	defer b.close()
	for _, a := range chosen {
		if err == nil {
			err = b.on(ctx, a, b.runTasks)
		}
	}
	return errors.Join(err, reportGoals(os.Stdout, b.trials, leftOut))
}

// withGoals gives each task its goal, and takes out those that have none, with the reason.
func withGoals(chosen []app) (_ []app, leftOut []string, err error) {
	goals, err := readGoals()
	if err != nil {
		return nil, nil, err
	}
	for i, a := range chosen {
		chosen[i].tasks = nil
		for _, t := range a.tasks {
			if t.goal = goals[t.file]; t.goal == nil {
				return nil, nil, fmt.Errorf("goals.yaml lacks %s: give it a goal, or say why it is left out", t.file)
			} else if t.goal.LeftOut != "" {
				leftOut = append(leftOut, fmt.Sprintf("%s is left out: %s.", t.file, t.goal.LeftOut))
			} else {
				chosen[i].tasks = append(chosen[i].tasks, t)
			}
		}
	}
	return slices.DeleteFunc(chosen, func(a app) bool { return len(a.tasks) == 0 }), leftOut, nil
}

var modelVariable = regexp.MustCompile(`^(ROTE_MODEL|ANTHROPIC_|OPENAI_|GEMINI_|GOOGLE_)`)

// modelSettings returns the variables that give the server its models, or says which to set.
func modelSettings(environ []string) (env []string, err error) {
	values := map[string]string{"ROTE_DATA_DIR": os.TempDir()}
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		if !modelVariable.MatchString(name) || value == "" {
			continue
		}
		// The server starts in another directory.
		if strings.HasSuffix(name, "_FILE") || name == "GOOGLE_APPLICATION_CREDENTIALS" {
			if value, err = filepath.Abs(value); err != nil {
				return nil, err
			}
		}
		values[name], env = value, append(env, name+"="+value)
	}
	c, err := config.Load(nil, func(name string) string { return values[name] })
	if err != nil {
		return nil, err
	} else if c.Models.Fast.Name == "" {
		return nil, errors.New("learning from goals needs a model. Set ROTE_MODEL to provider/name, and that provider's key: ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY. " +
			"For a local model, set ROTE_MODEL=openai/NAME and ROTE_MODEL_BASE_URL. See docs/models.md")
	}
	for _, tier := range []providers.Endpoint{c.Models.Fast, c.Models.Strong} {
		if tier.Name != "" && tier.Key+tier.BaseURL == "" && tier.Provider != providers.Vertex {
			return nil, fmt.Errorf("%s has no key: set %s", tier, tier.KeySetting)
		}
	}
	// The replays measure what learning left, so no model may mend them.
	return append(env, "ROTE_MODEL_REPAIRS=false", "ROTE_MODEL_AUDIT=false"), nil
}

// noteLearning keeps what the model used and wrote. It fails if no call was answered, as with a wrong key, since the other tasks would fare no better.
func (t *trial) noteLearning(ctx context.Context, run flow.Run) (err error) {
	if t.goal == nil || run.ID == "" {
		return nil
	}
	t.score.learn = took(run)
	if t.score.calls, err = t.rote.ModelCalls(ctx, run.ID); err != nil {
		return err
	}
	answered := slices.ContainsFunc(t.score.calls, func(c flow.ModelCall) bool { return c.Failure == "" || c.InputTokens > 0 })
	if run.Error != nil && !answered && (run.Error.Code == flow.CodeModelFailed || run.Error.Code == flow.CodeModelBudget) {
		return run.Error
	}
	if run.Version == nil || t.keep == "" {
		return nil
	}
	written, err := t.rote.WrittenFile(ctx, t.name, *run.Version)
	if err = errors.Join(err, os.MkdirAll(t.keep, 0o755)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(t.keep, strings.ReplaceAll(t.file, "/", "-")), written, 0o644)
}
