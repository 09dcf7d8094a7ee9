package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/act"
	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
)

// maxTries is how often one notice is tried between two inputs of the flow's own.
const maxTries = 2

// clearWay sends away what covers a control, if that decides nothing. It fails only if the run cannot go on.
func (p *pass) clearWay(ctx context.Context, frame *browser.Frame) error {
	notice, err := observe.NoticeIn(ctx, frame)
	if notice == nil {
		return err
	}
	if err := p.challenged(ctx, false); err != nil {
		return err
	}
	tries := len(slices.DeleteFunc(slices.Clone(p.dismissed), func(text string) bool { return text != notice.Text }))
	control, dismissible := match.Dismissal(*notice)
	if tries >= maxTries || !dismissible && !notice.Popup || p.choosing {
		return nil
	}
	p.dismissed = append(p.dismissed, notice.Text)
	p.policy.SetDismissing(true)
	defer p.policy.SetDismissing(false)
	switch {
	case dismissible && (!notice.Popup || notice.Cookies):
		err = p.dismiss(ctx, notice, control)
	case tries == 0:
		// It is a tip under the pointer, or the list or calendar of the field that has the focus.
		err = errors.Join(p.page.Hover(ctx, browser.Point{}), observe.Blur(ctx, frame))
	default:
		err = p.page.Press(ctx, "Escape")
	}
	return cmp.Or(err, p.ready(ctx, stepQuiet))
}

func (p *pass) dismiss(ctx context.Context, notice *observe.Notice, control observe.Control) error {
	ticket, err := p.issue(ctx, control, act.Needs{})
	if err == nil {
		err = ticket.Click(ctx, "left", 1)
	}
	if _, refused := errors.AsType[*act.Refusal](err); refused {
		return nil
	} else if altered, ok := errors.AsType[*act.Altered](err); ok {
		return p.checkEntries(altered.Changes)
	} else if err == nil {
		p.log.note("Dismissed a notice with " + p.quote(control.Name()) + ". It said " + p.quote(strings.ReplaceAll(notice.Text, "\n", " ")) + ".")
	}
	return err
}

// challenged fails if the page asks for proof of a person. Unless the run is stuck anyway, that must be all that the page offers.
func (p *pass) challenged(ctx context.Context, stuck bool) error {
	c, err := observe.ChallengeOf(ctx, p.page, stuck)
	if err != nil || c.Sign == "" || !c.Dominant && !stuck {
		return nil //nolint:nilerr // a page that cannot be looked at fails at its next use
	}
	return flow.Errorf(flow.CodeChallenge, "the site asks for proof of a person: %s. Rote does not try to pass that. Look at the picture, and sign in by hand or ask the site to exempt this account.", c.Sign)
}
