package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"fixloop/internal/runner/known"
	"fixloop/internal/testrun"
)

func (a *app) testCommand() *cobra.Command {
	var request testrun.Request
	cmd := &cobra.Command{
		Use:   "test [flags] [PATH[:LINE]...] [-- COMMAND...]",
		Short: "Run the tests and report what failed",
		Long: "Run the tests and report what failed. With no command, fixloop takes the one in\n" +
			"fixloop.toml, or else detects the runner. Paths and --name narrow the run.",
		Example: `  fixloop test
  fixloop test cart/cart_test.go:20
  fixloop test --failed
  fixloop test --json -- go test -race ./...
  fixloop test --output junit=results.xml -- make test`,
	}
	out := a.outputFlags(cmd)
	out.liveFlags(cmd)
	flags, settings := cmd.Flags(), &a.config
	flags.StringVar(&request.Name, "name", "", "run only the tests whose name contains `TEXT`")
	flags.StringVar(&settings.Runner, "runner", settings.Runner, "detect only the runner of this `NAME`")
	flags.StringArrayVar(&settings.JUnit, "junit", settings.JUnit, "take the results from the JUnit XML files matching `GLOB` that the command writes (repeatable)")
	flags.DurationVar(&settings.Timeout, "timeout", settings.Timeout, "stop the run after this `TIME`, such as 90s")
	_ = cmd.RegisterFlagCompletionFunc("runner", cobra.FixedCompletions(known.Names(), cobra.ShellCompDirectiveNoFileComp))

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := out.prepare(cmd); err != nil {
			return err
		}
		if settings.Timeout < 0 {
			return errors.New("--timeout cannot be negative")
		}
		request.Workdir, request.Environ, request.Paths = a.workdir, a.environ, args
		request.Runner, request.JUnit, request.Timeout = settings.Runner, settings.JUnit, settings.Timeout
		if dash := cmd.ArgsLenAtDash(); dash >= 0 && dash < len(args) {
			request.Paths, request.Command = args[:dash], args[dash:]
		} else if settings.Command != nil && !flags.Changed("runner") {
			request.Command, request.CommandDir = settings.Command, settings.Dir
		}
		return out.report(func(options testrun.Options) testrun.Result {
			request.Options = options
			return testrun.Run(cmd.Context(), request)
		})
	}
	return cmd
}
