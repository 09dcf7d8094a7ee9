package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/engine/internal/redact"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/recipe"
)

const (
	captureTimeout = 5 * time.Second
	// maxItem is far more than a token needs. Larger items are a page's caches.
	maxItem = 64 << 10
)

// captureState returns the browser's cookies and storage. If the page is frozen, as a held request can leave it, the storage is that of before.
func (p *pass) captureState(ctx context.Context, before browser.State) (now browser.State, ok bool) {
	ctx = context.WithoutCancel(ctx)
	whole, cancel := context.WithTimeout(ctx, captureTimeout)
	defer cancel()
	now, err := p.page.State(whole)
	if err != nil {
		ctx, cancel := context.WithTimeout(ctx, captureTimeout)
		defer cancel()
		now.Origins = before.Origins
		now.Cookies, err = p.page.Cookies(ctx)
	}
	p.maskState(now)
	return now, err == nil
}

func (p *pass) maskState(state browser.State) {
	for _, c := range state.Cookies {
		p.redactor.AddCredentials(c.Name, c.Value, c.HTTPOnly)
	}
	for _, storage := range state.Origins {
		for _, item := range storage.Items {
			p.redactor.AddCredentials(item.Name, item.Value, false)
		}
	}
}

func sentToAny(c browser.Cookie, origins []string) bool {
	return recipe.CookieGoesTo(c.Domain, origins)
}

// stateFor returns the part of a state that belongs to the origins.
func stateFor(state browser.State, origins []string) browser.State {
	return browser.State{
		Cookies: slices.DeleteFunc(slices.Clone(state.Cookies), func(c browser.Cookie) bool { return !sentToAny(c, origins) }),
		Origins: slices.DeleteFunc(slices.Clone(state.Origins), func(s browser.Storage) bool { return !recipe.FitsAnyOrigin(origins, s.Origin) }),
	}
}

func identifies(c browser.Cookie) bool { return c.HTTPOnly || redact.NamesSession(c.Name) }

var generated = regexp.MustCompile(`^[\w.+/=:|~-]{16,}$`)

// isToken reports whether a cookie stands for the user, by its name or its look, and is not a setting.
func isToken(name, value string) bool {
	return redact.NamesSession(name) || redact.IsToken("", value) || generated.MatchString(value) && strings.ContainsAny(value, "0123456789") && !dated.MatchString(value)
}

var (
	dated     = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
	oauthName = regexp.MustCompile(`(?i)(access|refresh|expires(_?at)?)$`)
)

func holdsToken(item browser.Item) bool {
	return oauthName.MatchString(item.Name) || redact.NamesSession(item.Name) || !strings.ContainsAny(item.Value, "{[") && isToken("", item.Value)
}

// carryOver brings a saved state up to date. Unless all is true, it takes in only what may be a part of the
// session: a filter or a draft that a flow's steps leave behind would change what the next run sees.
func (p *pass) carryOver(before, now browser.State, all bool) (next browser.State) {
	key := func(c browser.Cookie) string { return c.Domain + " " + c.Path + " " + c.Name + " " + c.PartitionKey }
	has := func(cookies []browser.Cookie, c browser.Cookie) bool {
		return slices.ContainsFunc(cookies, func(other browser.Cookie) bool { return key(other) == key(c) })
	}
	for _, c := range now.Cookies {
		if all || sentToAny(c, p.recipe.Origins) && (identifies(c) || has(before.Cookies, c)) && isToken(c.Name, c.Value) {
			next.Cookies = append(next.Cookies, c)
		}
	}
	// What this flow was not given may be another's, and a setting stays as the sign-in left it.
	for _, c := range before.Cookies {
		if !has(next.Cookies, c) && (!sentToAny(c, p.recipe.Origins) || !all && !isToken(c.Name, c.Value)) {
			next.Cookies = append(next.Cookies, c)
		}
	}
	items := map[string]map[string]browser.Item{}
	keep := func(origin string, item browser.Item) {
		if items[origin] == nil {
			items[origin] = map[string]browser.Item{}
		}
		items[origin][item.Name] = item
	}
	for _, storage := range before.Origins {
		for _, item := range storage.Items {
			if !p.recipe.Allows(storage.Origin) || !all && !holdsToken(item) {
				keep(storage.Origin, item)
			}
		}
	}
	for _, storage := range now.Origins {
		for _, item := range storage.Items {
			if p.recipe.Allows(storage.Origin) && len(item.Value) <= maxItem && (all || holdsToken(item)) {
				keep(storage.Origin, item)
			}
		}
	}
	for origin, byName := range items {
		sorted := slices.SortedFunc(maps.Values(byName), func(a, b browser.Item) int { return cmp.Compare(a.Name, b.Name) })
		next.Origins = append(next.Origins, browser.Storage{Origin: origin, Items: sorted})
	}
	slices.SortFunc(next.Cookies, func(a, b browser.Cookie) int { return cmp.Compare(key(a), key(b)) })
	slices.SortFunc(next.Origins, func(a, b browser.Storage) int { return cmp.Compare(a.Origin, b.Origin) })
	return next
}

// learnOutside finds a host of the site's that the pages are signed in to, and that is not among the
// flow's origins. A saved session would lack its cookies, and the pages might show less and say nothing.
func (p *pass) learnOutside(state browser.State) {
	seen := &p.recipe.Login.Seen
	p.session.fetched.Range(func(key, _ any) bool {
		host := recipe.HostOf(key.(string))
		sameSite := slices.ContainsFunc(p.recipe.Origins, func(origin string) bool { return recipe.SiteOf(recipe.HostOf(origin)) == recipe.SiteOf(host) })
		withheld := func(c browser.Cookie) bool {
			return identifies(c) && sentToAny(c, []string{key.(string)}) && !sentToAny(c, p.recipe.Origins)
		}
		if sameSite && slices.ContainsFunc(state.Cookies, withheld) {
			seen.Outside = max(seen.Outside, key.(string))
		}
		return true
	})
}

// importState reads a Playwright storage state. Its errors never quote it.
func importState(name string, secret Secret, origins []string) (*savedSession, error) {
	var state browser.State
	if json.Unmarshal([]byte(flowfile.Decode([]byte(secret.Value))), &state) != nil {
		return nil, flow.Errorf(flow.CodeSecretUnavailable, "the secret %q is not a Playwright storage state, which is a JSON object with `cookies` and `origins`.", name)
	}
	for i, c := range state.Cookies {
		if c.Path = cmp.Or(c.Path, "/"); c.Expires <= 0 {
			c.Expires = -1
		}
		if !slices.Contains([]string{"Strict", "Lax", "None"}, c.SameSite) {
			c.SameSite = ""
		}
		state.Cookies[i] = c
	}
	state = stateFor(state, secret.Origins)
	if ours := stateFor(state, origins); len(ours.Cookies)+len(ours.Origins) == 0 {
		return nil, flow.Errorf(flow.CodeSecretUnavailable, "the state in the secret %q has nothing for an origin that is both the flow's and the secret's (%s).",
			name, strings.Join(secret.Origins, ", "))
	}
	state.Origins = slices.DeleteFunc(state.Origins, func(s browser.Storage) bool { return len(s.Items) == 0 })
	return &savedSession{Browser: state}, nil
}
