// Command fixloop runs a project's tests and gives a small, exact account of what failed.
package main

import (
	"os"

	"fixloop/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
