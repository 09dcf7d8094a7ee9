package flowfile

import (
	"regexp"
	"strconv"

	"golang.org/x/text/language"

	"github.com/rote/rote/internal/recipe"
)

var viewportForm = regexp.MustCompile(`^(\d{3,4}) *[x×X*] *(\d{3,4})$`)

func (r *reader) browser(f map[string]*node) recipe.Browser {
	b := recipe.Browser{Locale: r.locale(f["locale"]), Timezone: r.zone(f["timezone"], "UTC").String(), Width: 1280, Height: 800}
	if n := f["viewport"]; n != nil {
		b.Width, b.Height = 0, 0
		if m := viewportForm.FindStringSubmatch(r.scalar(n, "viewport")); m != nil {
			b.Width, _ = strconv.Atoi(m[1])
			b.Height, _ = strconv.Atoi(m[2])
		}
		if min(b.Width, b.Height) < 320 || max(b.Width, b.Height) > 3840 {
			r.fail(n, "write it as 1440x900, with sides of 320 to 3840 pixels", "viewport cannot be %q", n.text)
		}
	}
	return b
}

func (r *reader) locale(n *node) string {
	s := r.scalar(n, "locale")
	if s == "" {
		return ""
	}
	tag, err := language.Parse(s)
	if err != nil {
		r.fail(n, "use a tag such as en-US or de-DE", "%q is not a locale", s)
	}
	return tag.String()
}
