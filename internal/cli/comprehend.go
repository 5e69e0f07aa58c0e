package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fixloop/internal/comprehend"
	"fixloop/internal/comprehend/settings"
)

// comprehendFlags holds those flags that no variable stands in for.
type comprehendFlags struct {
	files                               []string
	output                              comprehend.Output
	format                              string
	failUnder                           int
	verbose, printPrompts, trust, fresh bool
}

func (a *app) comprehendCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "comprehend [run] [flags] [PATH]",
		Short: "Measure how well an agent understands the code",
		Long: "Find the Go, JavaScript and TypeScript that an agent misreads, and say what it got wrong.\n\n" +
			"The most complex code is sent to the agent, and the calls and tests that the agent writes\n" +
			"are executed, on a copy of the project. AI_COMP_TEST_* variables, also in .env, set the rest.",
		Example: `  fixloop comprehend
  fixloop comprehend --files src/cart.ts --agent codex
  fixloop comprehend --url http://127.0.0.1:11434/v1 --model qwen3 --fail-under 70`,
	}
	f := &comprehendFlags{output: comprehend.Output{Workdir: a.workdir}}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.files, "files", nil, "only these files, folders or patterns, separated by commas")
	flags.String("limit", "", "take the `N` most complex targets, or all with 0 (default 10)")
	flags.String("types", "", "only these `checks`: static-analysis, stability, groundedness, test-generation, prediction")
	flags.String("agent", "", "claude (the default), codex, or a `command` that reads a prompt and prints the answer")
	flags.String("url", "", "ask an OpenAI-compatible API at this `address` instead")
	flags.String("model", "", "the `name` of the model")
	flags.String("timeout", "", "the `time` allowed for one answer (default 180s)")
	flags.String("parallel", "", "make `N` calls at once (default 4)")
	flags.BoolVar(&f.fresh, "fresh", false, "ask again for the answers that are cached")
	flags.BoolVar(&f.trust, "trust-env", false, "let .env choose the agent's command, a URL or the embedding model")
	flags.BoolVar(&f.printPrompts, "print-prompts", false, "print the prompts, and call and run nothing")
	flags.StringVar(&f.format, "format", "console", "console or json")
	flags.StringVar(&f.output.Dir, "output", comprehend.DefaultOutput, "the `folder` for the JSON report and the agent's tests")
	flags.StringVar(&f.output.JSONFile, "json-file", comprehend.DefaultJSONFile, "the `name` of the JSON report in that folder")
	flags.IntVar(&f.failUnder, "fail-under", 0, "exit with 1 if the overall score is under `N`")
	flags.BoolVar(&f.verbose, "verbose", false, "show every call, every finding, and why a check was skipped")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request, err := a.comprehendRequest(cmd, f, args)
		if err != nil {
			return err
		}
		return a.comprehend(cmd.Context(), request, f)
	}
	return cmd
}

func (a *app) comprehendRequest(cmd *cobra.Command, f *comprehendFlags, args []string) (comprehend.Request, error) {
	request := comprehend.Request{Workdir: a.workdir}
	if len(args) > 0 && args[0] == "run" {
		args = args[1:]
	}
	switch {
	case len(args) > 1:
		return request, fmt.Errorf("give one PATH, not %d: several files go in --files", len(args))
	case !slices.Contains([]string{"console", "text", "json"}, f.format):
		return request, fmt.Errorf("unknown format %q: use console or json", f.format)
	case f.failUnder < 0 || f.failUnder > 100:
		return request, fmt.Errorf("--fail-under: %d is not a score from 0 to 100", f.failUnder)
	case len(args) == 1:
		request.Path = args[0]
	}
	for _, file := range f.files {
		if file = strings.TrimSpace(file); file != "" {
			request.Files = append(request.Files, file)
		}
	}
	given := map[string]string{}
	for key, name := range settings.FlagNames {
		given[key] = cmd.Flag(name).Value.String()
	}
	var err error
	request.Settings, err = settings.Load(settings.Request{
		// A dry run sends and runs nothing, so it needs no consent.
		Workdir: a.workdir, Environ: a.environ, Flags: given, TrustDotenv: f.trust || f.printPrompts, Fresh: f.fresh,
	})
	request.Verbose = request.Verbose || f.verbose
	return request, err
}

func (a *app) comprehend(ctx context.Context, request comprehend.Request, f *comprehendFlags) error {
	plan, err := comprehend.NewPlan(ctx, request, a.notify)
	if err != nil {
		return err
	}
	if f.printPrompts {
		return plan.WritePrompts(a.stdout)
	}
	if err := f.output.Prepare(); err != nil {
		return err
	}
	report, err := plan.Run(ctx)
	if err != nil {
		return err
	}
	a.status = report.ExitCode(f.failUnder)
	if f.format == "json" {
		err = report.WriteJSON(a.stdout)
	} else {
		_, err = io.WriteString(a.stdout, report.Console(f.failUnder, request.Verbose))
	}
	if err != nil {
		return err
	}
	return f.output.Save(report)
}
