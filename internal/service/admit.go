package service

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/google/uuid"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/words"
)

// Request asks for a run.
type Request struct {
	flow.RunRequest
	Flow  string
	Actor string
	// IdempotencyKey, if set, makes a repeated request return the first one's run.
	IdempotencyKey string

	// schedule and operation are set for a schedule's slot.
	schedule  *string
	operation string
}

var keyForm = regexp.MustCompile(`^[ -~]{0,255}$`)

// Admit is the one door: it checks a request, and queues its run. Nothing else starts one.
func (s *Service) Admit(ctx context.Context, req Request) (flow.Run, error) {
	if !keyForm.MatchString(req.IdempotencyKey) {
		return flow.Run{}, flow.Errorf(flow.CodeInvalidRequest, "an Idempotency-Key is up to 255 ASCII characters.")
	}
	var id string
	err := s.withFlow(ctx, req.Flow, func(tx *store.Store, f store.Flow) (err error) {
		id, err = s.admit(ctx, tx, f, req)
		return err
	})
	if err != nil {
		return flow.Run{}, err
	}
	return s.Run(ctx, id)
}

func (s *Service) admit(ctx context.Context, tx *store.Store, f store.Flow, req Request) (string, error) {
	req.Kind = cmp.Or(req.Kind, flow.KindReplay)
	r := newRun(f, req)
	if req.IdempotencyKey != "" {
		body, err := json.Marshal(req.RunRequest)
		if err != nil {
			return "", err
		}
		r.IdempotencyKey, r.RequestHash = &req.IdempotencyKey, new(fmt.Sprintf("%x", sha256.Sum256(body)))
		r.Operation = "key:" + req.IdempotencyKey
		switch earlier, err := tx.RunByKey(ctx, f.ID, req.IdempotencyKey); {
		case err == nil && *earlier.RequestHash == *r.RequestHash:
			return earlier.ID, nil
		case err == nil:
			return "", flow.Errorf(flow.CodeConflict, "this Idempotency-Key was used for run %s, with another body.", earlier.ID)
		case !errors.Is(err, store.ErrNotFound):
			return "", err
		}
	}
	work, err := s.permit(ctx, tx, f, req.RunRequest, f.Source)
	if err != nil {
		return "", err
	}
	if r.Params = work.Params; work.Version != nil {
		r.Version = new(work.Version.Digest())
	} else {
		r.Source = &f.Source
	}
	if err := tx.InsertRun(ctx, r); err != nil {
		return "", err
	}
	return r.ID, enqueue(ctx, tx, r, "Queued by "+req.Actor+".")
}

func newRun(f store.Flow, req Request) store.Run {
	id := uuid.Must(uuid.NewV7()).String()
	return store.Run{
		Run:    flow.Run{ID: id, Flow: f.Name, Kind: req.Kind, Params: req.Params, Operation: cmp.Or(req.operation, "run:"+id), StartedBy: req.Actor},
		FlowID: f.ID, Schedule: req.schedule,
	}
}

func enqueue(ctx context.Context, tx *store.Store, r store.Run, why string) error {
	r.Status = flow.StatusQueued
	if err := tx.Transition(ctx, r.Run, r.FlowID, why); err != nil {
		return err
	}
	return tx.Enqueue(ctx, r.ID)
}

// Work is what a permitted run is given: a Flow to learn, or a Version to run.
type Work struct {
	Flow    *flow.Flow
	Version *flow.Version
	Params  flow.Params
	Secrets map[string]Secret
}

// permit decides whether a run may go ahead now. It is asked at admission,
// and again when a worker claims the run. Source is the file that a learn run reads.
func (s *Service) permit(ctx context.Context, tx *store.Store, f store.Flow, req flow.RunRequest, source string) (w Work, err error) {
	if f.Archived {
		return w, archived(f)
	}
	var secrets []string
	switch req.Kind {
	case flow.KindLearn:
		if req.Version != "" {
			return w, flow.Errorf(flow.CodeInvalidRequest, "a learn run makes a version, so it takes none.")
		}
		if w.Flow, err = flow.Parse([]byte(source)); err != nil {
			return w, err
		}
		secrets = w.Flow.Secrets()
		w.Params, err = w.Flow.Bind(req.Params)
	case flow.KindDryRun, flow.KindReplay:
		if w.Version, err = runnable(ctx, tx, f, req.Kind, req.Version); err != nil {
			return w, err
		}
		secrets = w.Version.Secrets()
		w.Params, err = w.Version.Bind(req.Kind, req.Params)
	default:
		err = flow.Errorf(flow.CodeInvalidRequest, "%q is not a kind of run: use learn, dry_run or replay.", words.Clip(string(req.Kind), 40))
	}
	if err != nil {
		return w, err
	}
	w.Secrets, err = s.openSecrets(ctx, tx, f.Name, secrets)
	return w, err
}

// runnable returns the version that a run may use. For a replay it is asked once more before each write.
func runnable(ctx context.Context, tx *store.Store, f store.Flow, kind flow.Kind, digest string) (*flow.Version, error) {
	if kind == flow.KindDryRun {
		if digest != "" {
			return version(ctx, tx, f, digest)
		}
		v, err := tx.Version(ctx, f.ID, "")
		if errors.Is(err, store.ErrNotFound) {
			return nil, flow.Errorf(flow.CodeConflict, "the flow %q has no version yet. Learn it first.", f.Name)
		}
		return v, err
	}
	switch {
	case f.Archived:
		return nil, archived(f)
	case f.Current == nil:
		return nil, flow.Errorf(flow.CodeNotApproved, "the flow %q has no approved version. Learn it, then review and approve the version.", f.Name)
	case digest != "" && digest != *f.Current:
		return nil, flow.Errorf(flow.CodeNotApproved, "version %q is not approved. The approved one is %s.", flow.ShortDigest(digest), flow.ShortDigest(*f.Current))
	}
	v, err := version(ctx, tx, f, *f.Current)
	if err != nil || !v.Writes() {
		return v, err
	}
	unknown, err := tx.UnknownWrites(ctx, f.ID)
	if err == nil && len(unknown) > 0 {
		err = flow.Errorf(flow.CodeWriteUnknown, "it is not known whether a write of run %s landed, so the flow sends no more. "+
			"Check on the site, then say what you found on the flow's page or with `rote settle %s`.", unknown[0].Run, unknown[0].ID)
	}
	return v, err
}
