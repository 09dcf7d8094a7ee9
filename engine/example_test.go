package engine_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
)

func Example() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<html><dl><dt>Open orders<dd>1,204</dl>")
	}))
	defer site.Close()
	ctx := context.Background()

	f, err := flow.Parse([]byte("name: orders\nurl: " + site.URL + "\nextract: {open: {label: Open orders, type: integer}}"))
	if err != nil {
		panic(err)
	}
	e, err := engine.New(ctx, engine.Options{})
	if err != nil {
		panic(err)
	}
	defer e.Close()
	learned, err := e.Learn(ctx, f, engine.Input{})
	if err != nil {
		panic(err)
	}
	// Store learned.Version.Bytes(), and read it back with flow.OpenVersion.
	result, err := e.Replay(ctx, learned.Version, engine.Input{})
	fmt.Println(string(result.Data), err)
	// Output: {"open":1204} <nil>
}
