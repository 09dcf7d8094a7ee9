// Command rote is the command-line client of a Rote server.
package main

import (
	"context"
	"os"

	"github.com/rote/rote/internal/cli"
)

func main() {
	os.Exit(cli.Main(context.Background(), os.Args[1:], cli.Env{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Getenv: os.Getenv}))
}
