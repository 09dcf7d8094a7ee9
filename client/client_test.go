package client_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/rote/rote/client"
	"github.com/rote/rote/flow"
)

// A proxy redirects to https, or to its own sign-in page. Followed as a GET, either would answer 200 with nothing done.
func TestARedirectIsNeverTakenForTheServersAnswer(t *testing.T) {
	t.Parallel()
	behind := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write([]byte(`{"id": "` + r.Method + `"}`))
	}))
	defer behind.Close()
	for _, c := range []struct {
		status  int
		path    string
		follows bool
	}{
		{http.StatusMovedPermanently, "/api/v1/flows/pay/runs", false},
		{http.StatusTemporaryRedirect, "/sign-in", false},
		{http.StatusPermanentRedirect, "/api/v1/flows/pay/runs", true},
	} {
		proxy := httptest.NewServer(http.RedirectHandler(behind.URL+c.path, c.status))
		run, err := client.New(proxy.URL, "token").Start(t.Context(), "pay", flow.RunRequest{}, "")
		if proxy.Close(); c.follows && run.ID != "POST" || !c.follows && (err == nil || !strings.Contains(err.Error(), "redirects to "+behind.URL)) {
			t.Errorf("%d to %s gave the run %q and %v", c.status, c.path, run.ID, err)
		}
	}
}
