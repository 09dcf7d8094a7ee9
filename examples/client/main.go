// Command client runs an approved flow on a Rote server and prints its data.
//
//	ROTE_URL=http://127.0.0.1:8080 ROTE_TOKEN=… go run ./examples/client enter-invoice invoice-1042 amount=99.90
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/rote/rote/client"
	"github.com/rote/rote/flow"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: client FLOW OPERATION [NAME=VALUE…]")
	}
	params, err := flow.ParseParams(os.Args[3:])
	if err != nil {
		log.Fatal(err)
	}
	ctx, rote := context.Background(), client.New(os.Getenv("ROTE_URL"), os.Getenv("ROTE_TOKEN"))
	// With the operation as its key, trying again after a lost connection cannot write twice.
	run, err := rote.Start(ctx, os.Args[1], flow.RunRequest{Params: params}, os.Args[2])
	if err == nil {
		run, err = rote.Wait(ctx, run.ID)
	}
	switch {
	case err != nil:
		log.Fatalf("no result (%s): %v", flow.CodeOf(err), err)
	case run.Error != nil:
		log.Fatalf("failed (%s): %s", run.Error.Code, run.Error.Message)
	}
	fmt.Println(string(run.Data))
}
