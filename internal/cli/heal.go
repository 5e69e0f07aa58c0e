package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/shell"

	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/comprehend/agent"
	"fixloop/internal/heal"
	"fixloop/internal/report"
)

type healFlags struct {
	agent, output string
	json, quiet   bool
}

func (a *app) healCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "heal [flags] [PATH[:LINE]...] [-- COMMAND...]",
		Short: "Mend stale steps of CodeceptJS and Playwright tests, with proof",
		Long: "Mend the stale locators of CodeceptJS and Playwright tests, prove each mend by running the\n" +
			"tests, and print the patch. It knows an element again by what `fixloop test` recorded\n" +
			"when the test last passed. No assertion about an outcome is ever changed.\n\n" +
			"It exits with 0 if the files on disk pass without run-time healing, 1 if a patch is pending\n" +
			"or a failure is left, and 2 on an error.",
		Example: `  fixloop heal > heal.patch
  fixloop heal --apply -- npx playwright test
  fixloop heal --agent claude tests/login_test.js`,
	}
	var request heal.Request
	var own healFlags
	flags := cmd.Flags()
	flags.BoolVar(&request.Apply, "apply", false, "write the edits that were proved")
	flags.StringVar(&own.output, "output", "", "write the patch to `FILE`, not to stdout")
	flags.BoolVar(&own.json, "json", false, "print the result and the patch as JSON")
	flags.StringVar(&own.agent, "agent", "", "ask this `COMMAND` (claude, codex or your own) about steps that nothing else mends; it is sent the page")
	flags.IntVar(&request.Limit, "limit", heal.DefaultLimit, "mend at most `N` stale locators in one test")
	flags.String("name", "", "run only the tests whose name contains `TEXT`")
	flags.StringVar(&a.config.Runner, "runner", a.config.Runner, "detect only the runner of this `NAME`")
	flags.DurationVar(&request.Timeout, "timeout", 0, "stop after this `TIME` in all, such as 10m")
	flags.BoolVar(&own.quiet, "quiet", a.config.Quiet, "do not name each run as it starts")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var result heal.Result
		if err := a.completeHeal(cmd, args, own, &request); err != nil {
			result = heal.Refusal(err)
		} else {
			result = heal.Run(cmd.Context(), request)
		}
		a.status = result.Result.ExitCode()
		_, _ = io.WriteString(a.stderr, result.Account())
		return a.writeHeal(result, own)
	}
	return cmd
}

func (a *app) completeHeal(cmd *cobra.Command, args []string, own healFlags, request *heal.Request) error {
	if request.Limit < 1 {
		return errors.New("--limit must be at least 1")
	}
	if err := spareSource(project.Abs(a.workdir, own.output)); err != nil {
		return fmt.Errorf("--output %s: %w", own.output, err)
	}
	request.Target = a.config.HealTarget(a.call(cmd, args))
	if !own.quiet {
		request.Progress = a.notify
	}
	if !cmd.Flags().Changed("agent") {
		return a.configErr
	}
	words, err := shell.Fields(own.agent, func(name string) string { return process.Getenv(a.environ, name) })
	if err != nil || len(words) == 0 || words[0] == "--" {
		return fmt.Errorf("--agent takes a command, such as claude, and %q is none", own.agent)
	}
	request.Agent, err = agent.New(agent.Settings{Command: words, Dir: a.workdir, Environ: a.environ})
	return errors.Join(a.configErr, err)
}

func (a *app) writeHeal(result heal.Result, own healFlags) (err error) {
	saved := false
	if own.output != "" && result.Result != report.Error {
		err = os.WriteFile(project.Abs(a.workdir, own.output), []byte(result.Patch), 0o644)
		saved = err == nil
	}
	if own.json {
		return errors.Join(err, report.NewEncoder(a.stdout, "  ").Encode(result))
	}
	if !saved { // the patch took too many runs to lose it over a bad path
		_, printErr := io.WriteString(a.stdout, result.Patch)
		err = errors.Join(err, printErr)
	}
	return err
}
