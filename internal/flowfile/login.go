package flowfile

import (
	"strings"

	"github.com/rote/rote/internal/recipe"
)

func (r *reader) login(n *node) *recipe.Login {
	if n == nil {
		return nil
	}
	f := r.fields(n, "login", "url", "steps", "check")
	login := &recipe.Login{URL: r.recipe.URL}
	if f["url"] != nil {
		login.URL = r.pageURL(f["url"])
	}
	login.Steps = r.steps(r.required(n, f, "steps", "login", `[type {{secret.user}} into "Username", …]`), "login")
	login.Check = r.text(r.required(n, f, "check", "login", "<a text shown only when signed in>"), "check")
	return login
}

// secretRef checks a reference to a secret, and reports false if ref is not one. Typed is true where a step types it.
func (r *reader) secretRef(n *node, ref string, typed bool) bool {
	secret, isSecret := strings.CutPrefix(ref, recipe.SecretPrefix)
	switch {
	case isSecret && !typed:
		r.fail(n, "use a parameter here", "{{%s}} is a secret, and a secret can only be typed", ref)
	case isSecret && !ValidName(secret):
		r.fail(n, NameRule, "%q cannot name a secret", secret)
	}
	return isSecret
}
