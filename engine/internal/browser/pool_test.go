package browser

import (
	"errors"
	"log/slog"
	"syscall"
	"testing"

	"github.com/rote/rote/internal/install"
	"github.com/rote/rote/internal/testkit"
)

func TestADeadBrowserOrDriverIsReplaced(t *testing.T) {
	ctx := t.Context()
	var found install.Installer
	pool := testkit.Must(Start(ctx, Config{
		DriverDir: testkit.Must(found.Driver(ctx)), Executable: testkit.Must(found.Browser(ctx, "")), Log: slog.New(slog.DiscardHandler),
	}))
	defer pool.Close()
	opts := Options{Proxy: testkit.NewSite(t).URL, Timezone: "UTC", Width: 100, Height: 100}
	for name, pid := range map[string]func() int{
		"browser": func() int { return pool.current.pid },
		"driver":  func() int { return pool.current.driver.Pid() },
	} {
		page, victim := testkit.Must(pool.Open(ctx, opts)), pid()
		if err := syscall.Kill(victim, syscall.SIGKILL); err != nil {
			t.Fatal(err)
		}
		if _, err := page.Screenshot(ctx); !errors.Is(err, ErrGone) {
			t.Errorf("with the %s dead, a call gave %v", name, err)
		}
		page.Close()
		page = testkit.Must(pool.Open(ctx, opts))
		if _, err := page.Screenshot(ctx); err != nil || pid() == victim {
			t.Errorf("the %s was not replaced: %v", name, err)
		}
		page.Close()
	}
}
