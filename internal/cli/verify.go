package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"fixloop/internal/run"
)

const baseUsage = "compare with the commit where this branch left `REF` (default: the default branch)"

func (a *app) verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify [flags] [-- COMMAND...]",
		Short: "Judge a change against its base: what it broke, fixed, proved or weakened",
		Long: "Judge all that differs from the base, committed or not, by running the old tests on the new\n" +
			"code and the new tests on the old. Your files, index, refs and stash are not touched.\n\n" +
			"It exits with 0 if nothing regressed, 1 if a test newly fails or a test of the base was weakened,\nand 2 if it cannot tell.",
		Example: `  fixloop verify
  fixloop verify --base origin/main --format markdown
  fixloop verify --strict -- go test -race ./...`,
	}
	flags := cmd.Flags()
	base := flags.String("base", "", baseUsage)
	flags.BoolVar(&a.config.Strict, "strict", a.config.Strict,
		"also fail on a test that is flaky, respecified, removed or unknown")
	a.runnerFlags(cmd)
	out := a.outputFlags(cmd)
	out.liveFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := out.prepare(cmd); err != nil {
			return out.refuse(err)
		}
		call := a.call(cmd, args)
		switch {
		case len(call.Paths) > 0:
			return out.refuse(errors.New("verify takes no paths: give a base with --base, and a command after --"))
		case flags.Changed("base") && *base == "":
			return out.refuse(errors.New("--base is empty: name a branch or a commit"))
		}
		request := a.config.Request(call)
		return out.report(func(options run.Options) run.Result {
			request.Options = options
			return run.Verify(cmd.Context(), request, *base)
		})
	}
	return cmd
}
