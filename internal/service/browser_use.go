package service

import (
	"context"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/access"
)

// BrowserView is what a live browser's owner and any approver may do with it. The engine documents the methods.
type BrowserView interface {
	Recording() flow.Recording
	Changed() <-chan struct{}
	Done() <-chan struct{}
	Snapshot(ctx context.Context, req flow.SnapshotRequest) (flow.Snapshot, error)
	Screenshot(ctx context.Context) ([]byte, error)
	Tabs(ctx context.Context) ([]flow.Tab, error)
	Console() []flow.ConsoleLine
	Network() []flow.NetworkLine
	Showing() flow.Showing
	Frame(ctx context.Context, seen string) (picture []byte, tag string, err error)
}

// BrowserControls is what only its owner may.
type BrowserControls interface {
	BrowserView
	Act(ctx context.Context, action flow.Action) (flow.Effect, error)
	Extract(ctx context.Context, name, keys string) (flow.Effect, error)
	EditStep(id int, text string) error
	Forget(extractor string) error
	Perform(ctx context.Context, gestures ...flow.Gesture) error
	Parameterise(id int, name string) error
}

// LiveBrowser adds what no door is handed, since a guard of the Service's comes first.
type LiveBrowser interface {
	BrowserControls
	Answer(digest string, decision flow.Decision) error
	Await(ctx context.Context, digest string) (flow.Effect, error)
	Permit(rule string) error
	File(id string) (flow.RunFile, []byte, error)
	Draft(ctx context.Context, req flow.DraftRequest) (*flow.Flow, map[string]Secret, error)
	Uploads() flow.Params
	SignedIn(ctx context.Context, check string) (state string, err error)
	Close()
}

// WatchBrowser returns a live browser to look at, for its owner or an approver. It is not idle until done has been called.
func (s *Service) WatchBrowser(actor access.Actor, name string) (_ BrowserView, done func(), _ error) {
	b, done, err := s.browsers.use(actor, name)
	if err != nil {
		return nil, nil, err
	} else if actor.Name != b.owner {
		return onlooker{b.live}, done, nil
	}
	return b.live, done, nil
}

// onlooker takes snapshots that do not change what the owner's refs stand for.
type onlooker struct{ BrowserView }

func (o onlooker) Snapshot(ctx context.Context, req flow.SnapshotRequest) (flow.Snapshot, error) {
	req.Aside = true
	return o.BrowserView.Snapshot(ctx, req)
}

// DriveBrowser returns a live browser to act in, for its owner. It is not idle until done has been called.
func (s *Service) DriveBrowser(actor access.Actor, name string) (_ BrowserControls, done func(), _ error) {
	b, done, err := s.ownBrowser(actor, name)
	if err != nil {
		return nil, nil, err
	}
	return b.live, done, nil
}

func (s *Service) ownBrowser(actor access.Actor, name string) (*browser, func(), error) {
	b, done, err := s.browsers.use(actor, name)
	if err == nil && actor.Name != b.owner {
		done()
		return nil, nil, flow.Errorf(flow.CodeForbidden, "the browser %q belongs to %s. An approver may see it, decide on what it holds, and close it.", name, b.owner)
	}
	return b, done, err
}

// AwaitBrowser returns what came of the action that raised the question with the digest.
// If patience ends first, the effect is still held by that question, or is pending.
func (s *Service) AwaitBrowser(ctx context.Context, actor access.Actor, name, digest string, patience time.Duration) (flow.Effect, error) {
	b, done, err := s.browsers.use(actor, name)
	if err != nil {
		return flow.Effect{}, err
	}
	defer done()
	return s.awaitBrowser(ctx, b, digest, patience)
}

func (s *Service) awaitBrowser(ctx context.Context, b *browser, digest string, patience time.Duration) (flow.Effect, error) {
	ctx, cancel := s.Patience(ctx, patience)
	defer cancel()
	return b.live.Await(ctx, digest)
}

// Patience returns a context for a wait, which also ends when the server starts to stop.
func (s *Service) Patience(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	go func() {
		select {
		case <-s.closing:
			cancel()
		case <-ctx.Done():
		}
	}()
	return ctx, cancel
}

// BrowserFile returns a file that a live browser's step made, to be served as a run's is.
func (s *Service) BrowserFile(actor access.Actor, name, id string) (Attachment, error) {
	b, done, err := s.browsers.use(actor, name)
	if err != nil {
		return Attachment{}, err
	}
	defer done()
	file, content, err := b.live.File(id)
	return attachment(safeName(file.Name), anyBytes, content), err
}
