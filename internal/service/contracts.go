package service

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/access"
	"github.com/rote/rote/internal/contract"
	"github.com/rote/rote/internal/dataset"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/store"
)

// reading is a run's data, ready to be judged.
type reading struct {
	version *flow.Version
	recipe  *recipe.Recipe
	data    dataset.Record
	series  string
	history contract.History
}

// read decodes a run's data, and loads the history of its parameters.
func read(ctx context.Context, tx *store.Store, f store.Flow, r store.Run, data json.RawMessage) (*reading, error) {
	v, err := version(ctx, tx, f, *r.Version)
	if err != nil {
		return nil, err
	}
	rd := &reading{version: v, recipe: recipeOf(v), series: seriesID(r.Params)}
	if rd.data, err = dataset.Decode(data); err != nil {
		return nil, err
	}
	stored, err := tx.History(ctx, f.ID, rd.series)
	if err == nil {
		return rd, json.Unmarshal(stored, &rd.history)
	} else if !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	// A series starts from what the approver saw at review, so that its first replay is judged too.
	learned, err := learnedIn(ctx, tx, f, v.Digest())
	if err == nil && learned.Data != nil && learned.ID != r.ID && seriesID(learned.Params) == rd.series {
		var first dataset.Record
		first, err = dataset.Decode(learned.Data)
		rd.history = rd.history.Start(rd.recipe, first)
	}
	return rd, err
}

func (rd *reading) save(ctx context.Context, tx *store.Store, r store.Run, h contract.History) error {
	stored, err := json.Marshal(h)
	if err != nil {
		return err
	}
	return tx.PutHistory(ctx, r, rd.series, stored)
}

// atWork reports whether a run is a replay of an approved version. Only those have results, and quarantine a flow.
func atWork(f store.Flow, r store.Run) bool {
	return r.Kind == flow.KindReplay && (!r.WatchAsked || f.Current != nil && *f.Current == *r.Version)
}

// judge applies the contracts to the data of a run that has reached its end. If the data is withheld, it sets the
// run's Error. It returns the reading if the data is to be delivered. A learn or dry run only shows its violations, and a canary fails for them.
func (s *Service) judge(ctx context.Context, tx *store.Store, f store.Flow, r *store.Run) (*reading, error) {
	rd, err := read(ctx, tx, f, *r, r.Data)
	if err != nil {
		return nil, err
	}
	for _, v := range contract.Judge(rd.recipe, rd.history, rd.data) {
		r.Violations = append(r.Violations, flow.Violation(v))
	}
	writes, err := tx.Writes(ctx, r.ID)
	if r.Kind == flow.KindCanary {
		r.Error = wouldWithhold(r.Violations)
	}
	if err != nil || r.Kind != flow.KindReplay {
		return nil, err
	}
	ended, err := useEnded(ctx, tx, f, *r)
	if err != nil {
		return nil, err
	}
	switch r.Error = flow.Withhold(r.Violations, writes); {
	case ended != nil:
		r.Error = flow.Errorf(ended.Code, "%s Its data is withheld.%s", ended.Message, flow.WriteStands(writes))
	case !atWork(f, *r):
	case f.QuarantinedBy != nil && r.Error == nil:
		r.Error = flow.Errorf(flow.CodeQuarantined, "the data is withheld, since run %s quarantined the flow while this one was under way.%s", *f.QuarantinedBy, flow.WriteStands(writes))
	case r.Error == nil:
		return rd, nil
	case f.QuarantinedBy == nil:
		r.Error.Message += " The flow is quarantined until an approver releases it."
		s.log.WarnContext(ctx, "flow quarantined", "flow", f.Name, "run", r.ID)
		message := flow.QuarantineMessage{Flow: f.Name, Quarantine: flow.Quarantine{Run: r.ID, Since: time.Now(), Violations: r.Violations}}
		err = cmp.Or(tx.SetQuarantine(ctx, f.ID, &r.ID), publish(ctx, tx, notice{flow.MessageQuarantined, f.Name, r.ID, f.Name}, func() (any, error) { return message, nil }))
	}
	if r.Withheld = r.Error != nil; r.Withheld {
		err = cmp.Or(err, tx.Withhold(ctx, r.ID, r.Data))
	}
	return nil, err
}

// warn logs what a person must know about the data of a run that has not failed.
func warn(ctx context.Context, tx *store.Store, r store.Run) error {
	var events []flow.Event
	for _, path := range r.Cut {
		events = append(events, flow.Event{Message: "The list " + path + " is cut", Detail: "it has more rows than the flow's own limit"})
	}
	for _, v := range r.Violations {
		events = append(events, flow.Event{Message: map[bool]string{true: "The data is flagged", false: "A replay would withhold this data"}[v.Warns], Detail: v.Message})
	}
	for _, e := range events {
		e.Time, e.Type, e.Phase, e.Outcome = time.Now(), flow.EventNote, flow.PhaseExtract, flow.OutcomeWarning
		if err := tx.AppendEvent(ctx, r.ID, e); err != nil {
			return err
		}
	}
	return nil
}

// EditContract makes a version in which the contract at a path has these rules as well. It waits for review like any other.
// A rule is a text, a number or a list of checks, and null removes it.
func (s *Service) EditContract(ctx context.Context, actor access.Actor, name, digest, path string, rules flow.Params) (flow.Review, error) {
	texts := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(rules)) {
		items, isList := rules[key].([]any)
		if !isList {
			items = []any{rules[key]}
		}
		var parts []string
		for _, item := range items {
			switch item.(type) {
			case dataset.Record, []any:
				return flow.Review{}, flow.Errorf(flow.CodeInvalidRequest, "a rule of a contract is a text, a number or a list of checks.")
			}
			parts = append(parts, dataset.Text(item))
		}
		texts[key] = strings.Join(parts, ",")
	}
	return s.derive(ctx, actor, "version.contract", name, digest, func(v *flow.Version) (*flow.Version, error) { return v.WithContract(path, texts) })
}

// contractWarnings says where the data that learning read does not keep a version's contracts.
func contractWarnings(v *flow.Version, learned flow.Run) (all []string) {
	violations, _ := v.CheckData(learned.Data) // a run that stopped at a held write has no data
	for _, found := range violations {
		if !found.Warns {
			all = append(all, fmt.Sprintf("A replay would withhold the data that learning read: %s.", found.Message))
		}
	}
	return all
}
