// Command server is the Rote service. It is built as rote-server.
package main

import (
	"os"

	"github.com/rote/rote/internal/app"
)

func main() { os.Exit(app.Main(os.Args[1:])) }
