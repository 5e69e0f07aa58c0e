package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"fixloop/internal/run"
	"fixloop/internal/runner/known"
)

func (a *app) testCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test [flags] [PATH[:LINE]...] [-- COMMAND...]",
		Short: "Run the tests and report what failed",
		Long: "Run the tests and report what failed. With no command, fixloop takes the one in\n" +
			"fixloop.toml, or else detects the runner. Paths and --name narrow the run.",
		Example: `  fixloop test
  fixloop test cart/cart_test.go:20
  fixloop test --failed
  fixloop test --suspects --cover
  fixloop test --json -- go test -race ./...
  fixloop test --output junit=results.xml -- make test`,
	}
	flags := cmd.Flags()
	c := &a.config
	flags.String("name", "", "run only the tests whose name contains `TEXT`")
	failed := flags.Bool("failed", false, "run only what failed before")
	a.runnerFlags(cmd)
	flags.BoolVar(&c.Strict, "strict", c.Strict, "fail until each failing test that was edited, skipped or deleted is fixed or accepted")
	flags.IntVar(&c.Retry, "retry", c.Retry, "try a failed test up to `N` more times, and call it flaky if it passes")
	flags.BoolVar(&c.Cover, "cover", c.Cover, "report coverage")
	threshold := flags.Float64("cover-threshold", 0, "report coverage, and fail under this `PERCENT`")
	suspects := flags.Bool("suspects", false, "rank the functions that may hold the bug")
	flags.DurationVar(&c.SuspectsTime, "suspects-time", c.SuspectsTime, "the `TIME` that --suspects may take")
	shard := flags.String("shard", "", "run part `I/N` of the packages or files")
	shardTimes := flags.String("shard-times", "", "balance the shards by the times in this earlier JSON `REPORT`")
	out := a.outputFlags(cmd)
	out.liveFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := out.prepare(cmd); err != nil {
			return out.refuse(err)
		}
		call := a.call(cmd, args)
		call.Failed = *failed
		call.Suspects = *suspects
		request := a.config.Request(call)
		request.ShardTimes = *shardTimes
		if flags.Changed("shard") {
			part, err := run.ParseShard(*shard)
			if err != nil {
				return out.refuse(fmt.Errorf("--shard: %w", err))
			}
			request.Shard = &part
		}
		if flags.Changed("cover-threshold") {
			request.Threshold = threshold
		}
		return out.report(func(options run.Options) run.Result {
			request.Options = options
			return run.Run(cmd.Context(), request)
		})
	}
	return cmd
}

// runnerFlags adds the flags that test and verify have alike.
func (a *app) runnerFlags(cmd *cobra.Command) {
	flags, c := cmd.Flags(), &a.config
	flags.StringVar(&c.Runner, "runner", c.Runner, "detect only the runner of this `NAME`")
	flags.StringArrayVar(&c.JUnit, "junit", c.JUnit,
		"take the results from the JUnit XML files matching `GLOB` that the command writes (repeatable)")
	flags.DurationVar(&c.Timeout, "timeout", c.Timeout, "stop the run after this `TIME`, such as 90s")
	names := cobra.FixedCompletions(known.Names(), cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc("runner", names)
}
