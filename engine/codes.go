package engine

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// oneTimeCode is a code of the sign-in under way. It is kept for an input that has to be given again.
type oneTimeCode struct {
	text string
	// expires is zero for a code that a person supplied.
	expires time.Time
}

// codesFor returns the one-time codes that a step types, by reference.
func (p *pass) codesFor(ctx context.Context, at *place, origin string) (recipe.Values, error) {
	codes := recipe.Values{}
	for _, ref := range at.step.Value.Refs() {
		var err error
		code, known := p.session.codes[ref]
		seed, isTOTP := strings.CutPrefix(ref, recipe.TOTPPrefix)
		name, isAsked := strings.CutPrefix(ref, recipe.AskPrefix)
		switch {
		case !isTOTP && !isAsked:
			continue
		case at.phase != flow.PhaseLogin:
			err = flow.Errorf(flow.CodeInvalidFlow, "only login steps can type a one-time code.")
		case isTOTP && code.expires.Sub(p.engine.totp.now()) < codeMargin(p.session.seeds[seed])/2:
			code, err = p.nextTOTP(ctx, p.session.seeds[seed])
		case isAsked && !known:
			code.text, err = p.askForCode(ctx, name, origin, at.box)
		}
		if err != nil {
			return nil, err
		}
		p.redactor.Add(code.text)
		p.session.codes[ref], codes[ref] = code, code.text
	}
	return codes, nil
}

// askForCode waits for a person. The run's clock stands still meanwhile.
func (p *pass) askForCode(ctx context.Context, name, origin string, field browser.Box) (string, error) {
	if p.in.AskCode == nil {
		return "", flow.Errorf(flow.CodeInvalidRequest, "the login needs the code %q from a person, and the run has nobody to ask.", name)
	}
	defer p.clock.stop()()
	p.log.flush()
	limit := p.engine.opts.WatchTimeout
	q := flow.Question{
		ID: uuid.NewString(), Kind: flow.QuestionCode, Code: name, ExpiresAt: time.Now().Add(limit),
		Reason: fmt.Sprintf("Signing in to %s needs the code %q.", origin, name),
	}
	ctx, cancel := context.WithDeadlineCause(ctx, q.ExpiresAt, flow.Errorf(flow.CodeUndecided, "nobody supplied the code %q within %s.", name, limit))
	defer cancel()
	code, err := p.in.AskCode(ctx, q, p.snapshot(ctx, field))
	if _, known := errors.AsType[*flow.Error](err); err != nil && !known && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if code = strings.TrimSpace(code); err == nil && code == "" {
		err = flow.Errorf(flow.CodeInvalidRequest, "the code %q was empty.", name)
	}
	p.session.asked = p.session.asked || err == nil
	return code, err
}

// readSeeds parses the secrets that TOTP codes are made from. Its errors never quote one.
func (p *pass) readSeeds() error {
	p.session.seeds = map[string]*otp.Key{}
	for _, name := range p.recipe.Typed(recipe.TOTPPrefix) {
		address := strings.TrimSpace(p.in.Secrets[name].Value)
		if !strings.HasPrefix(address, "otpauth://") {
			address = "otpauth://totp/?secret=" + url.QueryEscape(strings.NewReplacer(" ", "", "-", "").Replace(address))
		}
		key, err := otp.NewKeyFromURL(address)
		if err == nil {
			_, err = codeAt(key, time.Now())
		}
		// No site issues a seed of under 80 bits, and a short word is more likely a password or a code.
		if err != nil || key.Type() != "totp" || len(key.Secret()) < 16 || key.Period() < 1 || key.Period() > 600 || key.Digits() < 4 || key.Digits() > 10 {
			return flow.Errorf(flow.CodeSecretUnavailable, "the secret %q is not a TOTP seed. Set it to the base32 key or the otpauth://totp/ URL "+
				"that the site shows when an authenticator is set up.", name)
		}
		if p.session.seeds[name] = key; p.secrets[name] == "" {
			p.secrets[name] = key.Secret()
		}
	}
	return nil
}

func codeAt(key *otp.Key, t time.Time) (string, error) {
	return totp.GenerateCodeCustom(key.Secret(), t, totp.ValidateOpts{
		Period: uint(key.Period()), Digits: min(max(key.Digits(), 1), 10), Algorithm: key.Algorithm(), Encoder: key.Encoder(),
	})
}

// codeMargin is the time that a code must have left, to be typed and sent.
func codeMargin(key *otp.Key) time.Duration {
	return min(6*time.Second, time.Duration(key.Period())*time.Second/3)
}

// nextTOTP returns a code that has not been used and is not about to expire, and waits for one if it must.
func (p *pass) nextTOTP(ctx context.Context, key *otp.Key) (code oneTimeCode, err error) {
	clock := p.engine.totp
	account, err := p.loadAccount(ctx)
	if err != nil {
		return code, err
	}
	from, expires := clock.reserve(key, account.CodesSpent)
	err = p.changeAccount(ctx, func(a *accountState) bool {
		a.CodesSpent = expires
		return true
	})
	if wait := from.Sub(clock.now()); err == nil && wait > 0 {
		p.log.note("Waiting for the next TOTP code.")
		defer p.clock.stop()()
		err = clock.pause(ctx, wait)
	}
	if err == nil {
		code.expires = expires
		code.text, err = codeAt(key, from)
	}
	return code, err
}

// totpClock hands out each of a seed's codes once, also to runs that have no Account or different ones.
type totpClock struct {
	now   func() time.Time
	pause func(context.Context, time.Duration) error

	mu    sync.Mutex
	spent map[string]time.Time
}

// reserve returns when to make a code, and when that expires. Those that expire by spent have been used elsewhere.
func (c *totpClock) reserve(key *otp.Key, spent time.Time) (from, expires time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	period, seed := int64(key.Period()), digestOf(strings.ToUpper(key.Secret()))
	for from = c.now(); ; {
		expires = time.Unix((from.Unix()/period+1)*period, 0)
		if expires.After(spent) && expires.After(c.spent[seed]) && expires.Sub(from) >= codeMargin(key) {
			break
		}
		from = expires.Add(codeMargin(key) / 4) // the site's clock may be a little behind
	}
	c.spent[seed] = expires
	return from, expires
}
