package cli

import (
	"errors"
	"runtime/debug"

	"github.com/spf13/cobra"

	"fixloop/internal/run"
)

// readingMemory is the heap size at which the garbage collector starts to work harder. It is no hard limit.
const readingMemory = 64 << 20

// readingGrowth lets a small heap grow, in percent, so that a long stream is not spent collecting it.
const readingGrowth = 200

// boundHeap suits the commands that start no tests, and whose input may be of any size.
func boundHeap() {
	debug.SetGCPercent(readingGrowth)
	debug.SetMemoryLimit(readingMemory)
}

func (a *app) readCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "read [flags] FILE...",
		Short: "Report on results that already exist",
		Long: "Report on results that already exist: the output of go test -json, JUnit XML, or\n" +
			"fixloop's own JSON. Several files merge into one report, and - is standard input.",
		Example: `  go test -json ./... | fixloop read -
  fixloop read target/surefire-reports/*.xml`,
	}
	out := a.outputFlags(cmd)
	out.skipsConfiguredFiles = true
	out.liveFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		if len(files) == 0 {
			return errors.New("name a file to read, or - for standard input")
		}
		out.inputs = files
		if err := out.prepare(cmd); err != nil {
			return out.refuse(err)
		}
		boundHeap()
		return out.report(func(options run.Options) run.Result {
			return run.Read(cmd.Context(), run.Reading{
				Workdir: a.workdir, Environ: a.environ, Files: files, Stdin: a.stdin, Options: options,
			})
		})
	}
	return cmd
}
