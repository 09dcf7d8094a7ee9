// Command embed learns and replays a flow that writes, with no Rote server. It serves the site itself.
//
//	go run ./examples/embed
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
)

const steps = `
params:
  amount: {type: number, max: 5000, example: 120.50}
steps:
  - type {{amount}} into "Amount"
  - click "Save"
  - confirm "Invoice saved"
`

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	site := httptest.NewServer(http.HandlerFunc(portal))
	defer site.Close()
	journals, err := os.MkdirTemp("", "journals") // a real program keeps these
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(journals) }()

	f, err := flow.Parse([]byte("name: enter-invoice\nurl: " + site.URL + steps))
	if err != nil {
		return err
	}
	e, err := engine.New(ctx, engine.Options{})
	if err != nil {
		return err
	}
	defer e.Close()
	learned, err := e.Learn(ctx, f, engine.Input{})
	if err != nil {
		return err
	}
	fmt.Println("learned, with the write", learned.Writes[0].State)

	// The second run is of the same operation, so the journal keeps it from writing.
	for range 2 {
		_, err := e.Watch(ctx, learned.Version, engine.Input{
			Params:    flow.Params{"amount": "99.90"},
			Operation: "invoice-1042",
			Journal:   engine.FileJournal(journals, "invoice-1042"),
			Approver:  engine.ApproverFunc(decide),
			Observe: func(event flow.Event, _ []byte) {
				if event.Type == flow.EventWrite {
					fmt.Println("the write is", event.Outcome)
				}
			},
		})
		fmt.Printf("the run ended with %q\n", flow.CodeOf(err))
	}
	return nil
}

// decide is asked before each write. The digest names that very request, for a person's answer or a record to refer to.
func decide(_ context.Context, q flow.Question, _ []byte) (flow.Decision, error) {
	log.Printf("deciding on %s %s, digest %s", q.Request.Method, q.Request.URL, q.Digest)
	if len(q.Request.Differences) > 0 {
		return flow.DecisionBlock, nil
	}
	return flow.DecisionRelease, nil
}

func portal(w http.ResponseWriter, r *http.Request) {
	page := `<html><form method=post><label>Amount <input name=amount></label><button>Save</button></form>`
	if r.Method == http.MethodPost {
		fmt.Println("the site stored", r.FormValue("amount"))
		page = `<html>Invoice saved`
	}
	_, _ = io.WriteString(w, page)
}
