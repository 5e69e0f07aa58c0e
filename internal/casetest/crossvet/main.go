// Command crossvet is go vet for the code of another system, which GOOS names. It reads the dependencies
// from source, where go vet takes several times as long to compile them all.
package main

import (
	"golang.org/x/tools/go/analysis/multichecker"
	"golang.org/x/tools/go/analysis/suite/vet"
)

func main() { multichecker.Main(vet.Suite...) }
