package client_test

import (
	"context"
	"fmt"
	"os"

	"github.com/rote/rote/client"
	"github.com/rote/rote/flow"
)

func Example() {
	ctx := context.Background()
	rote := client.New(os.Getenv("ROTE_URL"), os.Getenv("ROTE_TOKEN"))

	// With the key, trying again after a lost connection cannot enter the invoice twice.
	run, err := rote.Start(ctx, "enter-invoice", flow.RunRequest{Params: flow.Params{"amount": "120.50"}}, "invoice-1042")
	if err == nil {
		run, err = rote.Wait(ctx, run.ID)
	}
	switch {
	case err != nil:
		fmt.Println("no result:", flow.CodeOf(err), err)
	case run.Error != nil:
		fmt.Println("failed:", run.Error.Code, run.Error.Message)
	default:
		fmt.Println(string(run.Data))
	}
}
