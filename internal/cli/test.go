package cli

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"fixloop/internal/loop/shard"
	"fixloop/internal/run"
	"fixloop/internal/runner/known"
)

// testFlags holds the flags of `fixloop test` that fixloop.toml has no key for.
type testFlags struct {
	name, shard, shardTimes string
	failed, suspects        bool
	threshold               float64
}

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
	var own testFlags
	flags, c := cmd.Flags(), &a.config
	flags.StringVar(&own.name, "name", "", "run only the tests whose name contains `TEXT`")
	flags.BoolVar(&own.failed, "failed", false, "run only what failed before")
	flags.StringVar(&c.Runner, "runner", c.Runner, "detect only the runner of this `NAME`")
	flags.StringArrayVar(&c.JUnit, "junit", c.JUnit, "take the results from the JUnit XML files matching `GLOB` that the command writes (repeatable)")
	flags.DurationVar(&c.Timeout, "timeout", c.Timeout, "stop the run after this `TIME`, such as 90s")
	flags.BoolVar(&c.Strict, "strict", c.Strict, "fail while a test that was weakened has not been accepted")
	flags.IntVar(&c.Retry, "retry", c.Retry, "try a failed test up to `N` more times, and call it flaky if it passes")
	flags.BoolVar(&c.Cover, "cover", c.Cover, "report coverage")
	flags.Float64Var(&own.threshold, "cover-threshold", 0, "report coverage, and fail under this `PERCENT`")
	flags.BoolVar(&own.suspects, "suspects", false, "rank the functions that may hold the bug")
	flags.DurationVar(&c.SuspectsTime, "suspects-time", c.SuspectsTime, "the `TIME` that --suspects may take")
	flags.StringVar(&own.shard, "shard", "", "run part `I/N` of the packages or files")
	flags.StringVar(&own.shardTimes, "shard-times", "", "balance the shards by the times in this earlier JSON `REPORT`")
	_ = cmd.RegisterFlagCompletionFunc("runner", cobra.FixedCompletions(known.Names(), cobra.ShellCompDirectiveNoFileComp))
	out := a.outputFlags(cmd)
	out.liveFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request, err := a.testRequest(cmd, args, own)
		if err = cmp.Or(out.prepare(cmd), err); err != nil {
			return out.refuse(err)
		}
		return out.report(func(options run.Options) run.Result {
			request.Options = options
			return run.Run(cmd.Context(), request)
		})
	}
	return cmd
}

func (a *app) testRequest(cmd *cobra.Command, args []string, own testFlags) (run.Request, error) {
	request := a.config.Request(a.workdir, a.environ)
	request.Paths, request.Name, request.Failed, request.ShardTimes = args, own.name, own.failed, own.shardTimes
	if dash := cmd.ArgsLenAtDash(); dash >= 0 && dash < len(args) {
		request.Paths, request.Command, request.CommandDir = args[:dash], args[dash:], ""
	} else if cmd.Flags().Changed("runner") {
		request.Command, request.CommandDir = nil, ""
	}
	if own.suspects {
		request.Suspects = max(a.config.SuspectsTime, time.Millisecond)
	}
	if cmd.Flags().Changed("shard") {
		part, err := shard.Parse(own.shard)
		if err != nil {
			return request, fmt.Errorf("--shard: %w", err)
		}
		request.Shard = &part
	}
	if cmd.Flags().Changed("cover-threshold") {
		request.Threshold = &own.threshold
	}
	return request, nil
}
