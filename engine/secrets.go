package engine

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/engine/internal/redact"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// untypable matches a seed, a key or a storage state, which no page is ever given.
var untypable = regexp.MustCompile(`(?s)^\s*otpauth://|PRIVATE KEY-----|^\s*\{.*"(cookies|origins)"\s*:\s*\[`)

// maxTyped is more than any password or token has.
const maxTyped = 8 << 10

func typable(secret string) bool {
	return secret != "" && len(secret) <= maxTyped && !untypable.MatchString(secret)
}

// typedAs returns the reference by which a step would type a secret or its code, or "" if none can.
func typedAs(name string, secret Secret) recipe.Text {
	if strings.HasPrefix(secret.Value, "otpauth://") || namesSeed.MatchString(name) && base32Seed.MatchString(secret.Value) {
		return recipe.Ref(recipe.TOTPPrefix + name)
	} else if typable(secret.Value) {
		return recipe.Ref(recipe.SecretPrefix + name)
	}
	return ""
}

// takeSecrets checks the run's secrets, and sets up all that follows from them. Only those that steps type join p.values.
func (p *pass) takeSecrets() error {
	r, s := p.recipe, &p.session
	account := r.Account()
	s.way = digestOf(r.LoginWay(p.values))
	p.secrets = map[string]string{}
	for _, name := range r.Secrets() {
		value := p.in.Secrets[name].Value
		if value == "" {
			return flow.Errorf(flow.CodeSecretUnavailable, "the flow needs the secret %q, which is not set.", name)
		}
		if typable(value) {
			p.secrets[name] = value
		}
	}
	for _, name := range r.Typed(recipe.SecretPrefix) {
		if p.values[recipe.SecretPrefix+name] = p.secrets[name]; p.secrets[name] == "" {
			return flow.Errorf(flow.CodeSecretUnavailable, "the secret %q is a seed, a key or a browser's state, and so is never typed. For a seed's code, write {{totp.%s}}.", name, name)
		}
	}
	if err := p.readSeeds(); err != nil {
		return err
	}
	for name, secret := range p.in.Secrets {
		if p.in.exploring && p.secrets[name] == "" && typable(secret.Value) {
			p.secrets[name] = secret.Value
		}
	}
	p.redactor = redact.New(p.secrets)
	p.hideAsPasswords(r.Typed(recipe.TOTPPrefix)...)
	if account.Origin != "" {
		parts := []any{account}
		for _, name := range account.Secrets {
			parts = append(parts, p.in.Secrets[name].Value, slices.Sorted(slices.Values(p.in.Secrets[name].Origins)))
		}
		if len(account.Secrets) == 0 {
			parts = append(parts, s.way) // the steps themselves hold what signs in
		}
		s.secrets = digestOf(parts...)
	}
	if r.Login != nil && r.Login.State != "" {
		var err error
		if s.imported, err = importState(r.Login.State, p.in.Secrets[r.Login.State], r.Origins); err != nil {
			return err
		}
	}
	return p.readCredentials()
}

// hideAsPasswords keeps the named secrets out of the run's data too.
func (p *pass) hideAsPasswords(names ...string) {
	for _, name := range names {
		if value := p.secrets[name]; value != "" {
			p.passwords[name] = value
		}
	}
	p.passwordRedactor = p.redactor.ForData(p.passwords)
}

// isSecret reports whether a step's value holds anything that must not be shown.
func isSecret(t recipe.Text) bool { return t.Confidential() }

// textToType returns a step's value, once it is known that its secrets may go into a control on the origin. It may wait for a code.
func (p *pass) textToType(ctx context.Context, at *place, control observe.Control, origin string) (string, error) {
	value, values := at.step.Value, p.values
	for _, name := range slices.Concat(value.Secrets(), value.Named(recipe.TOTPPrefix)) {
		if origins := p.in.Secrets[name].Origins; !recipe.FitsAnyOrigin(origins, origin) {
			return "", flow.Errorf(flow.CodeSecretUnavailable, "the secret %q may be typed only on %s, and this field is on %s.", name, strings.Join(origins, ", "), origin)
		}
	}
	if control.Password {
		p.hideAsPasswords(value.Secrets()...)
	}
	codes, err := p.codesFor(ctx, at, origin)
	if err != nil {
		return "", err
	} else if len(codes) > 0 {
		values = maps.Clone(values)
		maps.Copy(values, codes)
	}
	text := value.Expand(values)
	if s := &p.session; isSecret(value) {
		if document := p.page.Document(); s.typedIn != document {
			s.typed, s.typedIn = nil, document
		}
		s.typed = append(s.typed, text)
	}
	if at.phase == flow.PhaseLogin && at.step.Verb == recipe.Type {
		p.policy.Typed(text)
		if control.Password || len(codes) > 0 || isSecret(value) && len(p.recipe.Account().Secrets) == 1 {
			p.policy.Attempting()
		}
	}
	return text, nil
}

// textsToCover lists what a picture of the page must not show.
func (p *pass) textsToCover(ctx context.Context) []string {
	texts := p.redactor.Latest(60)
	for _, value := range p.secrets {
		texts = append(texts, redact.Spellings(value)...)
	}
	if p.session.typedIn != p.page.Document() {
		return texts
	}
	// A field may have kept only the start of what was typed, and a code may be spread over several.
	for _, text := range p.session.typed {
		runes := []rune(text)
		texts = append(texts, string(runes[:min(4, len(runes))]))
		if !p.policy.SigningIn() || !slices.ContainsFunc(slices.Collect(maps.Values(p.session.codes)), func(c oneTimeCode) bool { return c.text == text }) {
			continue
		}
		if whole, _ := observe.BoxesOf(ctx, p.page, []string{text}); len(whole) == 0 {
			texts = append(texts, strings.Split(strings.ReplaceAll(text, " ", ""), "")...)
		}
	}
	return texts
}
