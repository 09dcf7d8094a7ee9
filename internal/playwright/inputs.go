package playwright

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rote/rote/internal/recipe"
)

// secretVariables gives each secret its environment variable.
func (s *script) secretVariables() map[string]string {
	variables := map[string]string{}
	for _, name := range s.recipe.Secrets() {
		variable := "SECRET_" + strings.ToUpper(strings.ReplaceAll(plainName.ReplaceAllString(name, "_"), "-", "_"))
		for slices.Contains(slices.Collect(maps.Values(variables)), variable) {
			variable += "_"
		}
		variables[name] = variable
	}
	return variables
}

func (s *script) usage(name string, variables map[string]string) string {
	var words []string
	for _, variable := range slices.Sorted(maps.Values(variables)) {
		words = append(words, variable+"=…")
	}
	words = append(words, "node", name+".mjs")
	for _, p := range s.recipe.Params {
		words = append(words, "--"+plainName.ReplaceAllString(p.Name, "_")+"=…")
	}
	return strings.Join(words, " ")
}

func (s *script) params() (rules []string) {
	for _, p := range s.recipe.Params {
		var rule members
		rule.add(true, "type", quote(cmp.Or(p.Of, p.Type)))
		rule.add(p.Type == recipe.TypeList, "list", "true")
		if p.Default != nil && p.Type == recipe.TypeList {
			rule.add(true, "default", list(quoteAll(recipe.Items(*p.Default))))
		} else if p.Default != nil {
			rule.add(true, "default", list([]string{quote(*p.Default)}))
		}
		rule.add(p.Min != "", "min", quote(p.Min))
		rule.add(p.Max != "", "max", quote(p.Max))
		rule.add(len(p.Options) > 0, "options", list(quoteAll(p.Options)))
		rule.add(p.Pattern != "", "pattern", quote(p.Pattern))
		rule.add(p.MaxLength > 0, "maxLength", fmt.Sprint(p.MaxLength))
		rules = append(rules, key(p.Name)+": "+rule.String())
	}
	return rules
}

func (s *script) contextOptions() members {
	r := s.recipe
	var options members
	options.add(true, "viewport", fmt.Sprintf("{ width: %d, height: %d }", r.Browser.Width, r.Browser.Height))
	options.add(true, "locale", `locale || "en-US"`)
	options.add(true, "timezoneId", "timezone")
	if r.Login != nil && r.Login.State != "" {
		options.add(true, "storageState", "storageState("+member("secrets", r.Login.State)+")")
	}
	if c := r.Credentials; c != nil {
		options.add(c.User != "", "httpCredentials", fmt.Sprintf("{ username: %s, password: %s, origin: origins[0] }", s.text(c.User), s.text(c.Password)))
		if len(c.Headers) > 0 || c.Certificate != "" {
			s.refuse("Playwright would send headers to every site, and certificates are not exported")
		}
		s.carried("credentials")
	}
	return options
}
