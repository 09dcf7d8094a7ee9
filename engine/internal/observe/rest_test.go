package observe

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/internal/testkit"
)

func TestAPageIsAtRestOnlyWhenItsWorkIsDone(t *testing.T) {
	ctx, site := t.Context(), testkit.NewSite(t)
	site.Page("/", string(testkit.Must(os.ReadFile("testdata/later.html"))))
	site.Page("/late.svg", "no picture")
	site.Handle("/late.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = fmt.Fprint(w, "export const value = 1;")
	})
	page := openPage(t, site)

	// No script is ever old enough, so a page that loads one itself does not rest.
	rested := func() bool {
		since := time.Now()
		a, err := Rest(ctx, page, nil)
		return err == nil && a.Rested && a.URL != "about:blank" && page.Silent(since, time.Hour)
	}
	done := func() bool { return strings.Contains(testkit.Must(Text(ctx, page)), "new") }
	start := func(way string) {
		testkit.Must(0, page.Navigate(ctx, site.URL+"/?"+way))
		testkit.Eventually(t, "the page to load", rested)
		testkit.Must(0, page.Click(ctx, browser.Point{X: 10, Y: 10}, "left", 1))
	}
	for way := range strings.FieldsSeq(followed) {
		start(way)
		if testkit.Eventually(t, way+" to rest", rested); !done() {
			t.Errorf("%s: the page was at rest too early", way)
		}
	}
	for way := range strings.FieldsSeq(hidden) {
		start(way)
		testkit.Eventually(t, way+" to be done", func() bool {
			if rested() {
				t.Fatalf("%s: the page was taken to be at rest", way)
			}
			return done()
		})
	}
}

// These are the page's ways of putting its work off. The end of a hidden one cannot be seen coming.
const (
	followed = "frames slices idle key observer scroll image colour shadow glide"
	hidden   = "module worker storage interval signal"
)
