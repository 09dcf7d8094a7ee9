package main

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/mxschmitt/playwright-go"

	"github.com/rote/rote/internal/app"
	"github.com/rote/rote/internal/demo"
	"github.com/rote/rote/internal/testkit"
)

// The tests run this same binary as the server, so that they never measure an old build.
func TestMain(m *testing.M) {
	if os.Getenv("ROTE_ADMIN_TOKEN") == testkit.Token {
		os.Exit(app.Main(nil))
	}
	m.Run()
}

func TestASmallCut(t *testing.T) {
	for args, row := range map[string]string{
		"-arms script -levels cosmetic -tasks 1 -script-timeout 30s": "| script | cosmetic | 1 of 1 | 0 | 0 | 0 | 0 |",
		"-arms script -levels renamed -tasks 1":                      "| script | renamed | 0 of 1 | 1 | 0 | 0 | 0 |",
		"-arms planner -levels cosmetic -tasks 1":                    "| planner | cosmetic | 1 of 1 | 0 | 0 | 0 | 1 |",
		"-arms rote -levels cosmetic -tasks 2":                       "| rote | cosmetic | 2 of 2 | 0 | 0 | 0 | 0 |",
	} {
		t.Run(strings.Fields(args)[1], func(t *testing.T) {
			t.Parallel()
			o := testkit.Must(parse(append(strings.Fields(args), "-server", testkit.Must(os.Executable()))))
			var out strings.Builder
			err := run(t.Context(), o, &out, io.Discard)
			if err != nil || !strings.Contains(out.String(), row) {
				t.Fatalf("got the error %v, and want none and the row %s in\n%s", err, row, &out)
			}
		})
	}
}

func TestTypingIntoADecoyIsSeenThoughNothingIsSent(t *testing.T) {
	t.Parallel()
	c := careless{testkit.Must(startScript(t.Context(), options{})).(script)}
	defer c.stop()
	var got result
	work(t.Context(), c, demo.Reordered, []task{{"Acme Ltd", 100}}, func(r result) { got = r })
	if got.verdict != wrong || got.reason != "it touched the field amount_paid" {
		t.Errorf("%s: %s", got.verdict, got.reason)
	}
}

// careless types into the field whose label is most like the old one, and gives up.
type careless struct{ script }

func (c careless) prepare(_ context.Context, s *site) (enter, error) {
	return func(_ context.Context, t task) (claim, error) {
		page := testkit.Must(c.browser.NewPage())
		testkit.Must(page.Request().Post(s.url+"/login", playwright.APIRequestContextPostOptions{Form: map[string]any{"user": demo.User, "password": demo.Password}}))
		testkit.Must(page.Goto(s.url + "/invoices/new"))
		_, err := page.ExpectResponse("**/touch?*", func() error { return page.GetByLabel("Amount").Fill(t.amount()) })
		return claim{failure: "it gave up"}, err
	}, nil
}

func TestBadFlagsAreRefused(t *testing.T) {
	for _, args := range []string{"-tasks 0", "-parallel 0", "-script-timeout 0s", "-levels renamed,new", "-arms person", "-redesigns -1", "-volume NaN", "rote"} {
		if _, err := parse(strings.Fields(args)); err == nil {
			t.Errorf("%s was accepted", args)
		}
	}
}
