package cli

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/recipe"
)

// examples reads the parameters of a goal. With no types to go by, @PATH is a file if there is one, and else text.
func (c *cli) examples(pairs []string) (flow.Params, error) {
	params, err := flow.ParseParams(pairs)
	for name, value := range params {
		text, _ := value.(string)
		if path, isPath := strings.CutPrefix(text, "@"); isPath {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				content, err := c.readFile(path, flow.MaxUploadBytes)
				if err != nil {
					return nil, err
				}
				params[name] = flow.Upload{Name: filepath.Base(path), Content: content}
			}
		}
	}
	return params, err
}

// stamped marks a file as one that `rote do` made. Any edit breaks the mark, and so keeps the file from being replaced.
func stamped(source string) string {
	return fmt.Sprintf("# Made by rote do (%.4x), which never replaces a file that has been edited.\n%s", sha256.Sum256([]byte(source)), source)
}

func isStamped(source string) bool {
	_, rest, _ := strings.Cut(source, "\n")
	return source == stamped(rest)
}

// prepare saves the goal's flow if it must be, and reports whether that has to be learned.
func (c *cli) prepare(ctx context.Context, wanted *flow.Flow, relearn bool) (learn bool, err error) {
	name := wanted.Name()
	saved, err := c.api.Flow(ctx, name)
	switch {
	case flow.CodeOf(err) == flow.CodeNotFound:
		return true, c.saveGoal(ctx, wanted)
	case err != nil:
		return false, err
	case saved.Health == flow.HealthArchived:
		return false, flow.Errorf(flow.CodeArchived, "this goal's flow is archived. Restore it with `rote restore %s`, or give another --name.", name)
	}
	file, err := flow.Parse([]byte(saved.Source))
	if err != nil {
		return false, err
	}
	has, wants, ours := recipeOf(file), recipeOf(wanted), isStamped(saved.Source)
	learn = relearn || saved.Edited && saved.Version == nil
	switch {
	case !sameTask(has, wants) && !ours:
		return false, flow.Errorf(flow.CodeConflict, "there is a flow named %q that does something else, and `rote do` did not write its file. Give another --name, or use `rote run %s`.", name, name)
	case !sameTask(has, wants):
		// A version that was approved for one goal must never run for another.
		versions, err := c.api.Versions(ctx, name)
		if err != nil {
			return false, err
		} else if slices.ContainsFunc(versions, func(v flow.VersionInfo) bool { return v.ApprovedAt != nil }) {
			return false, flow.Errorf(flow.CodeConflict, "the flow %q has been approved for another URL, goal or set of parameters. Give another --name.", name)
		}
	case !allows(has, wants) && !ours:
		return false, flow.Errorf(flow.CodeConflict, "`rote do` did not write the file of the flow %q, so it leaves that as it is. Add to its `allow:` and `reads:` yourself.", name)
	case !allows(has, wants):
	case !learn:
		return false, nil
	case !ours:
		c.progress("`rote do` did not write the file of %s, so that is learned as it stands.", name)
		return true, c.needModel(ctx, file)
	}
	return true, c.saveGoal(ctx, wanted)
}

func (c *cli) saveGoal(ctx context.Context, f *flow.Flow) error {
	if err := c.needModel(ctx, f); err != nil {
		return err
	}
	_, err := c.api.SaveFlow(ctx, f.Name(), []byte(stamped(f.Source())))
	return err
}

func (c *cli) needModel(ctx context.Context, f *flow.Flow) error {
	models, err := c.api.Models(ctx)
	if err != nil {
		return err
	}
	return models.CanLearn(f)
}

func recipeOf(f *flow.Flow) *recipe.Recipe {
	file, _ := flowfile.Parse([]byte(f.Source())) // it parsed before
	return file.Recipe
}

// sameTask compares the steps only where they are the goal.
func sameTask(has, wants *recipe.Recipe) bool {
	lacks := func(p recipe.Param) bool { _, ok := has.Param(p.Name); return !ok }
	return has.URL == wants.URL && has.Goal == wants.Goal && !slices.ContainsFunc(wants.Params, lacks) &&
		(wants.Goal != "" || slices.EqualFunc(has.Steps, wants.Steps, func(a, b recipe.Step) bool { return a.String() == b.String() }))
}

// allows reports whether a flow has all of the origins and reads rules that are wanted.
func allows(has, wants *recipe.Recipe) bool {
	return !slices.ContainsFunc(wants.Origins, func(origin string) bool { return !slices.Contains(has.Origins, origin) }) &&
		!slices.ContainsFunc(wants.Reads, func(rule recipe.Rule) bool { return !slices.Contains(has.Reads, rule) })
}

// fits refuses a version that was learned before the flow's file had this goal. A repair may have changed plain steps.
func fits(r flow.Review, wanted *flow.Flow) error {
	wants := recipeOf(wanted)
	same := func(a flow.PlanStep, b recipe.Step) bool { return a.Text == b.String() }
	if r.Plan.URL == string(wants.URL) && r.Plan.Goal == wanted.Goal() && (wants.Goal != "" || r.Repair != nil || slices.EqualFunc(r.Plan.Steps[1:], wants.Steps, same)) {
		return nil
	}
	return flow.Errorf(flow.CodeConflict, "version %s of %q was learned for another goal. Add --relearn, and approve the new version.", short(&r.Digest), r.Flow)
}

// keepsSpelling refuses a value that a number's type would change, since 007 may name another record than 7.
func keepsSpelling(plan flow.Plan, params flow.Params) error {
	for _, p := range plan.Params {
		text, _ := params[p.Name].(string)
		if plain, err := recipe.Canonical(p.Type, text); p.Type == recipe.TypeNumber && err == nil && plain != text {
			return flow.Errorf(flow.CodeInvalidParams, "parameter %q was learned as a number, so %s would be typed as %s. Write it that way, or add --relearn to make it text.", p.Name, text, plain)
		}
	}
	return nil
}
