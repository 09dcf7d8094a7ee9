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

func TestWhatTypingMovesIsDrawnBeforeThePageRests(t *testing.T) {
	ctx, site := t.Context(), testkit.NewSite(t)
	page := openPage(t, site)
	for way, script := range map[string]string{
		"size":   `new ResizeObserver(note).observe(a)`,
		"view":   `new IntersectionObserver(note, {rootMargin: "-30px"}).observe(a)`,
		"scroll": `a.oninput = () => port.scrollTop += 5; port.onscroll = note`,
	} {
		// The field grows into view with an x, and shrinks out of it with a y.
		site.Page("/"+way, `<style>#a {width: 5px; margin-top: 50px} #a:valid {width: 99px}</style><input id=a required pattern=x+ autofocus>
			<div id=port style="height: 9px; overflow: auto"><p style="height: 999px"></div><script>let seen; const note = () => seen = a.value;`+script+`</script>`)
		testkit.Must(0, page.Navigate(ctx, site.URL+"/"+way))
		awaitRest(t, page, site.URL+"/"+way)
		for i := range 20 {
			typed := []string{"x", "y"}[i%2]
			testkit.Must(page.RunScript(ctx, "a.focus(); a.select()", nil))
			testkit.Must(0, page.InsertText(ctx, typed))
			awaitRest(t, page, site.URL+"/"+way)
			if seen := string(testkit.Must(page.RunScript(ctx, "return seen", nil))); seen != `"`+typed+`"` {
				t.Errorf("%s: the page rested before it had heard of input %d", way, i)
				break
			}
		}
	}
}

// These are the page's ways of putting its work off. The end of a hidden one cannot be seen coming.
const (
	followed = "frames slices idle key observer scroll image colour shadow glide"
	hidden   = "module worker storage interval signal"
)
