package observe

import (
	"log/slog"
	"testing"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/internal/install"
	"github.com/rote/rote/internal/testkit"
)

// openPage returns a page whose traffic all goes to the site.
func openPage(t *testing.T, site *testkit.Site) *browser.Page {
	var found install.Installer
	pool := testkit.Must(browser.Start(browser.Config{
		DriverDir: testkit.Must(found.Driver(t.Context())), Executable: testkit.Must(found.Browser(t.Context(), "")), Log: slog.New(slog.DiscardHandler),
	}))
	t.Cleanup(pool.Close)
	page := testkit.Must(pool.Open(browser.Options{Proxy: site.URL, Setup: browser.Setup{Timezone: "UTC", Width: 400, Height: 300, Scripts: Scripts()}}))
	t.Cleanup(page.Close)
	return page
}

func awaitRest(t *testing.T, page *browser.Page, url string) {
	t.Helper()
	testkit.Eventually(t, url+" to rest", func() bool {
		a, err := Rest(t.Context(), page, nil)
		return err == nil && a.Rested && a.URL == url
	})
}
