// Cairn is a self-hosted audit-trail server.
package main

import (
	"os"

	"cairn/internal/cli"
)

func main() { os.Exit(cli.Run()) }
