package importer

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// A recording does not say what type a field has, so these go by its name and selectors.
var (
	passwordField = regexp.MustCompile(`(?i)pass.?(w|phrase|code)|pwd|(^|[^a-z])(pass|pw)([^a-z]|$)|kennwort|mot de passe|contrase|senha|wachtwoord|lösenord|hasło|пароль|密码|密碼|パスワード|비밀번호`)
	codeField     = regexp.MustCompile(`(?i)(^|[^a-z])(t?otp|2fa|mfa)([^a-z]|$)|one.?time|(verification|authentication|authenticator|sms).?code`)
	secretField   = regexp.MustCompile(`(?i)(^|[^a-z])(pin|cvv|cvc|tan|secret|token)([^a-z]|$)|(api|private|access).?key|security.?(code|answer)`)
	userField     = regexp.MustCompile(`(?i)user|e.?mail|login|logon|benutzer|identifiant|usuario|utilisateur`)
)

// clues joins what names a step's control. Of a path only the end counts: the rest names the form.
func clues(e *event) string {
	var all []string
	for _, selector := range e.Selectors {
		switch last := selector[len(selector)-1]; {
		case strings.HasPrefix(last, "aria/"):
			all = append(all, last)
		case !strings.HasPrefix(last, "text/"):
			all = append(all, last[strings.LastIndexAny(last, ">/")+1:])
		}
	}
	return strings.Join(all, " ")
}

// hidden has the values that no output may show.
type hidden []string

// Below this length a value turns up in other words by chance, and is hidden only where it stands alone.
const telling = 6

// maxHidden bounds the work of searching for them. The values themselves are never written, however many.
const maxHidden = 200

func (h hidden) in(text string) bool {
	plain, _ := url.QueryUnescape(text)
	inPath, _ := url.PathUnescape(text)
	return slices.ContainsFunc(h, func(value string) bool {
		return text == value || plain == value ||
			len(value) >= telling && (strings.Contains(text, value) || strings.Contains(plain, value) || strings.Contains(inPath, value))
	})
}

// cutIn reports whether a text that Chrome has cut short ends in the start of a value.
func (h hidden) cutIn(text string) bool {
	return len(text) >= wholeText && slices.ContainsFunc(h, func(value string) bool {
		at := strings.LastIndex(text, value[:min(len(value), telling)])
		return len(value) >= telling && at >= 0 && strings.HasPrefix(value, text[at:])
	})
}

// findSecrets marks the changes that type a secret, and returns their values.
func findSecrets(events []*event) (h hidden) {
	var form []*event // the changes since the last page or button
	for _, e := range events {
		e.control = controlOf(e, nil)
		switch text := clues(e); {
		case e.Type == "change":
			e.secret = passwordField.MatchString(text) || codeField.MatchString(text) || secretField.MatchString(text)
			form = append(form, e)
		case e.Type == "navigate":
			form = nil
		case len(form) > 0 && (e.Key == "Enter" || e.Type == "click" && signInButton.MatchString(e.control.words())):
			// What is typed last into a sign-in form is its password, whatever the field is called.
			last := form[len(form)-1]
			afterUser := slices.ContainsFunc(form, func(c *event) bool { return userField.MatchString(clues(c)) && !sameControl(c, last) })
			if !slices.ContainsFunc(form, func(c *event) bool { return c.secret }) && !userField.MatchString(clues(last)) && (e.Type == "click" || afterUser && last.control.name == "") {
				last.secret = true
			}
			form = nil
		}
	}
	var fields []*event
	for _, e := range slices.Backward(events) {
		if e.Type != "change" {
			continue
		}
		known := slices.ContainsFunc(fields, func(f *event) bool { return sameControl(f, e) && clues(f) == clues(e) })
		if e.secret && !known && len(fields) < maxHidden {
			fields = append(fields, e)
		}
		if e.secret = e.secret || known; e.secret && *e.Value != "" && len(h) < maxHidden && !slices.Contains(h, *e.Value) {
			h = append(h, *e.Value)
		}
	}
	// A password may first have gone into the wrong field.
	for _, e := range events {
		e.secret = e.secret || e.Type == "change" && len(*e.Value) >= telling && h.in(*e.Value)
	}
	return h
}

// nameSecrets gives each secret value a name, after the site and its field.
func (d *draft) nameSecrets() {
	names := map[string]string{}
	for _, l := range d.all() {
		if l.Verb != recipe.Type || !l.from.secret || l.Value != placeholder {
			continue
		}
		origin, what := cmp.Or(recipe.OriginOf(l.page), d.origins[0]), "secret"
		switch text := clues(l.from); {
		case passwordField.MatchString(text):
			what = "password"
		case userField.MatchString(text):
			what = "user"
		case l.from.control.name != "":
			what = cmp.Or(slug(l.from.control.name, "_"), what)
		}
		key := origin + " " + what + " " + *l.from.Value
		if names[key] == "" {
			base := siteName(origin) + "_" + what
			name := base
			for n := 2; slices.ContainsFunc(d.secrets, func(s flow.NeededSecret) bool { return s.Name == name }); n++ {
				name = fmt.Sprint(base, "_", n)
			}
			names[key], d.secrets = name, append(d.secrets, flow.NeededSecret{Name: name, Origin: origin})
		}
		l.Value = recipe.Ref(recipe.SecretPrefix + names[key])
	}
}

// placeholder stands for a secret until it has a name.
var placeholder = recipe.Ref(recipe.SecretPrefix + "unnamed")

func siteName(origin string) string {
	u, _ := url.Parse(origin) // it is one that was parsed
	label, _, _ := strings.Cut(recipe.SiteOf(u.Hostname()), ".")
	if name := slug(label, "_"); strings.Trim(name, "0123456789_") != "" {
		return name[:min(len(name), 16)]
	}
	return "site"
}

var tokenParam = regexp.MustCompile(`(?i)token|secret|passw|pwd|signature|api.?key|sess(ion)?.?id|csrf|saml|^(sid|sig|auth|ticket|nonce|session(_state)?)$`)

// address returns an http or https URL without what would sign in, and whether it had any of that.
func (h hidden) address(raw string) (clean string, changed bool) {
	u, err := url.Parse(strings.TrimSpace(raw))
	if err != nil || recipe.Origin(u) == "" {
		return "", false
	}
	// The code and state of a sign-in's redirect are too long to be a product's or a country's.
	confidential := func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		return tokenParam.MatchString(name) || h.in(value) || h.in(pair) || (name == "code" || name == "state") && len(value) >= 16
	}
	path, session, _ := strings.Cut(u.EscapedPath(), ";")
	if session != "" && !confidential(session) {
		path, session = u.EscapedPath(), ""
	}
	if changed = u.User != nil || session != ""; h.in(path) {
		path, changed = "", true
	}
	clean = recipe.Origin(u) + cmp.Or(path, "/")
	for _, part := range [][2]string{{"?", u.RawQuery}, {"#", u.EscapedFragment()}} {
		pairs := strings.Split(part[1], "&")
		kept := slices.DeleteFunc(slices.Clone(pairs), func(pair string) bool { return h.in(pair) || strings.Contains(pair, "=") && confidential(pair) })
		if changed = changed || len(kept) < len(pairs); strings.Join(kept, "") != "" {
			clean += part[0] + strings.Join(kept, "&")
		}
	}
	return strings.NewReplacer("{", "%7B", "}", "%7D", " ", "%20").Replace(clean), changed
}
