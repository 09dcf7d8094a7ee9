package service

import (
	"context"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/access"
)

// LearnTask saves a new flow for a task, and queues the run that learns it. It replaces no
// other file, and saves nothing that needs a model if there is none. Key is an idempotency key.
func (s *Service) LearnTask(ctx context.Context, actor access.Actor, task flow.Task, key string) (flow.Run, error) {
	f, err := task.Flow()
	if err == nil {
		err = s.models.CanLearn(f)
	}
	if err != nil {
		return flow.Run{}, err
	}
	switch saved, err := s.flow(ctx, f.Name()); {
	case flow.CodeOf(err) == flow.CodeNotFound:
		if _, err := s.SaveFlow(ctx, actor, f.Name(), []byte(f.Source())); err != nil {
			return flow.Run{}, err
		}
	case err != nil:
		return flow.Run{}, err
	case saved.Source != f.Source():
		return flow.Run{}, flow.Errorf(flow.CodeConflict, "there is already a flow named %q. Choose another name, or edit that one.", f.Name())
	}
	return s.Admit(ctx, Request{RunRequest: flow.RunRequest{Kind: flow.KindLearn}, Flow: f.Name(), Actor: actor, IdempotencyKey: key})
}
