package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/engine/internal/gate"
	"github.com/rote/rote/engine/internal/policy"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

var errStepTimeout = errors.New("the step timed out")

// asFailure gives any error a code. It returns nil for nil.
func (p *pass) asFailure(ctx context.Context, err error) *flow.Error {
	if failure, ok := errors.AsType[*flow.Error](err); ok || err == nil {
		return failure
	}
	switch {
	case errors.Is(err, errStepTimeout):
		waiting := "the page to settle"
		if pending, _ := p.awaited(); len(pending) > 0 {
			waiting = p.policy.Line(pending[0].Method, pending[0].URL)
			if pending[0].Data {
				waiting += " (if that is a long poll, add it to `ignore:`)"
			}
		}
		return flow.Errorf(flow.CodeTimeout, "gave up after %s, waiting for %s.", p.engine.opts.StepTimeout, waiting)
	case errors.Is(context.Cause(ctx), context.DeadlineExceeded):
		return flow.Errorf(flow.CodeTimeout, "the run reached its time limit.")
	case ctx.Err() != nil:
		return flow.Errorf(flow.CodeInterrupted, "the run was stopped.")
	}
	// The driver's errors can quote pages and input, so they go to the log only, redacted.
	p.in.Logger.WarnContext(ctx, "run failed", "cause", p.redactor.Text(err.Error()))
	if errors.Is(err, browser.ErrGone) {
		return flow.Errorf(flow.CodeBrowserFailed, "the browser stopped or crashed.")
	}
	return flow.Errorf(flow.CodeInternal, "Rote failed unexpectedly. Its log has the cause.")
}

func (p *pass) ours(u *url.URL) bool { return p.recipe.Allows(recipe.Origin(u)) }

func unavailable(status int) bool {
	return status == 0 || status >= http.StatusInternalServerError || status == http.StatusTooManyRequests
}

// pageFault says why the page on show is not one to work on, if it is not.
func (p *pass) pageFault() error {
	shown := p.shown()
	switch origin := recipe.OriginOf(p.activity.URL); {
	case origin == "":
		if shown.URL != nil && shown.Status >= http.StatusBadRequest {
			return p.answered(shown) // Chromium shows its own page for an error that has no body
		}
		return flow.Errorf(flow.CodeSiteUnavailable, "the site gave no page to show.")
	case !p.recipe.Allows(origin):
		return originError("the site led to", origin)
	case shown.URL != nil && (shown.Gate != "" || unavailable(shown.Status)):
		return p.answered(shown)
	}
	return nil
}

func originError(lead, origin string) error {
	return flow.Errorf(flow.CodeOriginNotAllowed, "%s %s, which is not one of the flow's origins. If the flow needs it, add `allow: [%s]`.", lead, origin, origin)
}

// shown returns the response that the page is showing. A tab that the page opened had loaded before it was followed.
func (p *pass) shown() browser.Exchange {
	shown := p.page.Shown()
	if u, err := url.Parse(p.activity.URL); shown.URL == nil && p.activity.Status != 0 && err == nil {
		return browser.Exchange{Method: http.MethodGet, URL: u, Status: p.activity.Status}
	}
	return shown
}

// address returns a page's address as it may be shown.
func (p *pass) address(text string) string {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" {
		return p.quote(text)
	}
	if fragment, err := url.Parse("http://h/" + strings.TrimPrefix(u.Fragment, "/")); err == nil && strings.HasPrefix(u.Fragment, "/") {
		return p.redactor.URL(u) + "#" + strings.TrimPrefix(p.redactor.URL(fragment), "http://h")
	}
	return p.redactor.URL(u)
}

// answered turns a failed request into an error.
func (p *pass) answered(e browser.Exchange) *flow.Error {
	line := p.policy.Line(e.Method, e.URL)
	switch {
	case strings.Contains(e.Gate, gate.NotAllowed):
		return flow.Errorf(flow.CodeOriginNotAllowed, "%s was refused: %s.", line, e.Gate)
	case e.Gate == gate.Blocked:
		return flow.Errorf(flow.CodeDrift, "%s was blocked by one of the flow's rules.", line)
	case e.Gate != "":
		return flow.Errorf(flow.CodeSiteUnavailable, "%s failed: %s.", line, e.Gate)
	case e.Status == 0:
		return flow.Errorf(flow.CodeSiteUnavailable, "%s failed.", line)
	}
	code := flow.CodeDrift
	if unavailable(e.Status) {
		code = flow.CodeSiteUnavailable
	} else if e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden {
		code = flow.CodeAuthFailed
	}
	return flow.Errorf(code, "the site answered %s with %d %s.", line, e.Status, http.StatusText(e.Status))
}

// diagnose looks for the real cause of something that is not on the page.
func (p *pass) diagnose(ctx context.Context, err error) error {
	code := flow.CodeOf(err)
	if !slices.Contains([]flow.Code{flow.CodeDrift, flow.CodeRecordNotFound, flow.CodeTimeout, flow.CodeContractViolated, flow.CodeCheckFailed, flow.CodeAuthFailed}, code) {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	// A CAPTCHA on a sign-in page is in the way. On another it may belong to some form that the flow does not use.
	if cause := p.challenged(ctx, p.policy.SigningIn()); cause != nil || code == flow.CodeAuthFailed {
		return cmp.Or(cause, err)
	}
	if shown := p.shown(); shown.Status >= http.StatusBadRequest {
		return p.answered(shown)
	}
	if p.signedOut(ctx) {
		return flow.Errorf(flow.CodeAuthFailed, "the site asks for a password again, so the session has ended.")
	}
	if cause := p.missingData(false); cause != nil {
		return cause
	}
	for _, frame := range p.page.Framed() {
		if origin := recipe.Origin(frame.URL); p.ours(frame.URL) && (frame.Gate != "" || unavailable(frame.Status)) && !p.blocked(frame) {
			return p.answered(frame)
		} else if failure := *p.asFailure(ctx, err); !p.ours(frame.URL) && !strings.Contains(failure.Message, origin) {
			failure.Message += fmt.Sprintf(" The page has a frame from %s, which was not loaded. If the flow needs it, add `allow: [%s]`.", origin, origin)
			err = &failure
		}
	}
	if strays := p.strays(p.unexpected); len(strays) > 0 {
		failure := *p.asFailure(ctx, err)
		failure.Message += " " + p.policy.Unclassified("The page may depend on what it sent", strays).Message
		if p.kind == flow.KindLearn {
			failure.Code, failure.Retryable = flow.CodeUnclassifiedRequest, false
		}
		return &failure
	}
	return err
}

// missingData returns the failed request, if any, that may have left the page
// without its data. When the data is empty, any failure is suspect.
func (p *pass) missingData(empty bool) error {
	for _, e := range p.page.Failed() {
		// Pages ask for optional things and get 404; any other refusal of what a step asked for leaves old data on show.
		refused := e.Status != http.StatusNotFound && (empty || p.followsInput(e))
		if !p.blocked(e) && (p.ours(e.URL) && unavailable(e.Status) || refused) {
			failure := p.answered(e)
			failure.Message += fmt.Sprintf(" If the flow does not need it, add `ignore: [%s]`.", p.recipe.Line(p.policy.RuleFor(e.Method, e.URL)))
			return failure
		}
	}
	if strays := p.strays(p.unexpected); empty && len(strays) > 0 {
		return p.policy.Unclassified("nothing was there to read, perhaps because of what the page sent", strays)
	}
	return nil
}

// blocked reports whether the gate refused e. Across origins the browser hides the gate's answer, so the rules are asked too.
func (p *pass) blocked(e browser.Exchange) bool {
	return e.Gate == gate.Blocked || recipe.MatchAny(slices.Concat(p.recipe.Ignore, p.policy.Decided().Ignore), e.Method, e.URL) ||
		recipe.MatchAny(p.strays(func(s policy.Stray) bool { return !s.Ours }), e.Method, e.URL)
}

func byStep(s policy.Stray) bool { return s.ByStep }

// unexpected selects the requests to the flow's origins that no approver has seen blocked.
func (p *pass) unexpected(s policy.Stray) bool {
	known := p.recipe.Background
	return s.Ours && !s.OnTimer && !slices.Contains(known.Blocked, s.Rule) && !slices.Contains(known.Timers, s.Rule)
}

func (p *pass) strays(keep func(policy.Stray) bool) []recipe.Rule {
	var rules []recipe.Rule
	for _, s := range p.policy.Strays() {
		if keep(s) {
			rules = append(rules, s.Rule)
		}
	}
	return rules
}

// unclassified ends learning if a step set off a request that the flow does not explain.
func (p *pass) unclassified(err error) error {
	strays := p.strays(byStep)
	if p.kind != flow.KindLearn || len(strays) == 0 || flow.CodeOf(err) == flow.CodeUnclassifiedRequest {
		return err
	}
	failure := p.policy.Unclassified("the flow's steps set off", strays)
	if earlier, ok := errors.AsType[*flow.Error](err); ok {
		failure.Message += " Learning then stopped at " + earlier.Message
	}
	return failure
}
