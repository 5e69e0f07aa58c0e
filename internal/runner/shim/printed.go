package shim

import (
	"os"
	"path/filepath"
	"strings"
)

// On a busy machine, the end of a runner's output is read after the script has gone on to its next step.

const (
	printedFile = "printed"
	// mostUnread is more than a pipe holds.
	mostUnread = 128 << 10
)

func keepPrinted(scratch, output string) {
	_ = os.WriteFile(filepath.Join(scratch, printedFile), []byte(output[max(0, len(output)-mostUnread):]), 0o600)
}

// AfterRunner takes off the start of some output what the last stand-in of a session has printed.
func AfterRunner(scratch, output string) string {
	content, _ := os.ReadFile(filepath.Join(scratch, printedFile)) // there is none if no stand-in has run
	printed := string(content)
	for line := range strings.Lines(output) {
		_, rest, found := strings.Cut(printed, line)
		if !found {
			break
		}
		printed, output = rest, output[len(line):]
	}
	return output
}
