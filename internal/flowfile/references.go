package flowfile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// text reads a value in which parameters may stand.
func (r *reader) text(n *node, what string) recipe.Text {
	t := recipe.Text(strings.TrimSpace(r.scalar(n, what)))
	r.checkRefs(n, t, false)
	return t
}

// typeOf returns the type of a value, or "" if there is none of that name.
func (r *reader) typeOf(name string) string {
	if p, ok := r.recipe.Param(name); ok {
		return p.Type
	} else if recipe.IsBuiltInDate(name) {
		return recipe.TypeDate
	}
	return r.known[name]
}

// typeOfText is typeOf for a text that is one reference and nothing else.
func (r *reader) typeOfText(t recipe.Text) string {
	if refs := t.References(); t.Quoted() == string(t) && len(refs) == 1 && refs[0].Format == "" {
		return r.typeOf(refs[0].Name)
	}
	return ""
}

func (r *reader) checkRefs(n *node, t recipe.Text, secretsAllowed bool) {
	if t.Malformed() {
		r.fail(n, "write a parameter as {{name}}, a date as {{today - 7 days as DD.MM.YYYY}}, and two literal braces as {{{{", "%s has a {{ that is not a parameter", t.Quoted())
	}
	names := slices.Sorted(maps.Keys(r.known))
	for _, p := range r.recipe.Params {
		names = append(names, p.Name)
	}
	for _, ref := range t.References() {
		typ := r.typeOf(ref.Name)
		base, _, _ := strings.Cut(ref.Name, "-")
		switch {
		case len(r.problems) >= maxProblems:
			return
		case ref.IsDate() && typ != recipe.TypeDate && (typ != "" || strings.Contains(ref.Name, ".")):
			r.fail(n, "give it `type: date`; a number's only format is `as decimal comma`", "%s is not a date, so it cannot be moved or formatted", ref.Name)
		case r.secretRef(n, ref.Name, secretsAllowed):
		case ref.Format == recipe.DecimalComma && typ != "" && typ != recipe.TypeNumber && typ != recipe.TypeInteger:
			r.fail(n, "give it `type: number`, or use it as it is", "%s is not a number", ref.Name)
		case typ != "" && ref.IsDate() && ref.Format != "" && !recipe.ValidDateFormat(ref.Format):
			r.fail(n, "build it from YYYY, YY, MMMM, MMM, MM, M, DD and D, in capitals", "%q is not a date format", ref.Format)
		case typ != "":
		case r.typeOf(base) == recipe.TypeDate:
			r.fail(n, "move a date as in {{"+base+" - 7 days}}", "there is no parameter %q", ref.Name)
		case strings.HasPrefix(strings.ToLower(ref.Name), "secret"):
			r.fail(n, "write a secret as {{secret.name}}", "there is no parameter %q", ref.Name)
		case len(names) == 0:
			r.fail(n, fmt.Sprintf("declare it: `params: {%s: {type: string, example: …}}`", ref.Name), "there is no parameter %q", ref.Name)
		default:
			r.fail(n, words.Suggest(ref.Name, names), "there is no parameter %q", ref.Name)
		}
	}
}
