package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"fixloop/internal/base/project"
	"fixloop/internal/result/render"
)

// outputFlags adds the flags that test, verify, read and show have alike.
func (a *app) outputFlags(cmd *cobra.Command) *output {
	out := &output{app: a, configured: a.config.Format}
	flags, c := cmd.Flags(), &a.config
	flags.SortFlags = false
	flags.StringVar(&c.Format, "format", c.Format, "the report's `FORMAT`: "+strings.Join(render.Names(), ", "))
	flags.Bool("json", false, "the same as --format json")
	flags.Bool("compact", false, "JSON lines with short keys: --format compact, or exunit-compact with exunit-json")
	flags.StringArrayVar(&out.fileFlags, "output", nil, "also write the report to `[FORMAT=]FILE` (repeatable)")
	flags.IntVar(&c.Budget, "budget", c.Budget, "the most `BYTES` of a text report; 0 is no limit")
	flags.BoolVar(&c.All, "all", c.All, "list every test")
	flags.BoolVar(&out.failuresOnly, "failures-only", false, "list the failures (the default)")
	flags.BoolVar(&c.SummaryOnly, "summary-only", c.SummaryOnly, "list nothing")
	flags.BoolVar(&c.FirstFailure, "first-failure", c.FirstFailure, "list the first failure; the run is not stopped")
	flags.StringArrayVar(&c.FilterOut, "filter-out", c.FilterOut, "hide, but count, failures whose message contains `TEXT` (repeatable)")
	flags.BoolVar(&c.GroupByError, "group-by-error", c.GroupByError, "count the failures by the first line of their message")
	flags.IntVar(&c.MaxFrames, "max-frames", c.MaxFrames, "show at most `N` frames of a trace")
	flags.IntVar(&c.ContextLines, "context-lines", c.ContextLines, "show `N` lines of source on either side of a failure")
	flags.BoolVar(&c.NoSteps, "no-steps", c.NoSteps, "leave out a scenario's steps")
	flags.BoolVar(&c.NoArtifacts, "no-artifacts", c.NoArtifacts, "leave out screenshots and other files")
	flags.BoolVar(&c.AbsolutePaths, "absolute-paths", c.AbsolutePaths, "write paths in full, not from the project's root")
	flags.BoolVarP(&c.Quiet, "quiet", "q", c.Quiet, "print no progress and no notices on stderr")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(render.Names(), cobra.ShellCompDirectiveNoFileComp))
	return out
}

// liveFlags adds the flags of the commands that make a new report.
func (out *output) liveFlags(cmd *cobra.Command) {
	flags, c := cmd.Flags(), &out.config
	flags.BoolVar(&c.Stream, "stream", c.Stream, "also print each failure on stderr as it happens")
	flags.BoolVar(&c.AllowEmpty, "allow-empty", c.AllowEmpty, "pass a run in which no test was executed")
}

// outputIn finds the files of a report among arguments that do not parse.
func (a *app) outputIn(args []string) *output {
	lenient := &cobra.Command{}
	out, flags := a.outputFlags(lenient), lenient.Flags()
	flags.ParseErrorsAllowlist.UnknownFlags = true
	_ = flags.ParseAll(args, func(flag *pflag.Flag, value string) error {
		_ = flags.Set(flag.Name, value) // the first error is the one to tell
		return nil
	})
	_ = out.prepare(lenient)
	return out
}

// prepare checks the flags before any work is done.
func (out *output) prepare(cmd *cobra.Command) error {
	flags, c := cmd.Flags(), &out.config
	// The files are chosen even if the format is bad, so that they get the refusal.
	if err := cmp.Or(out.chooseFormat(cmd), out.chooseFiles(), out.configErr); err != nil {
		return err
	}
	// A list chosen on the command line replaces the one in fixloop.toml.
	if out.failuresOnly || flags.Changed("all") || flags.Changed("summary-only") || flags.Changed("first-failure") {
		c.All = c.All && flags.Changed("all")
		c.SummaryOnly = c.SummaryOnly && flags.Changed("summary-only")
		c.FirstFailure = c.FirstFailure && flags.Changed("first-failure")
	}
	if out.only != nil && !flags.Changed("budget") {
		c.Budget = 0
	}
	if c.Budget != 0 && c.Budget < render.SmallestBudget {
		return fmt.Errorf("--budget must be at least %d, or 0 for no limit", render.SmallestBudget)
	}
	return c.Validate()
}

func (out *output) chooseFormat(cmd *cobra.Command) error {
	out.format = render.Text
	formatGiven := cmd.Flags().Changed("format")
	name := out.config.Format
	for _, short := range []string{"json", "compact"} {
		switch given, _ := cmd.Flags().GetBool(short); {
		case !given:
			continue
		case short == "compact" && strings.HasPrefix(name, "exunit-"):
			name = "exunit-compact"
		case formatGiven && name != short:
			return fmt.Errorf("both %s and %s were asked for: use --output FORMAT=FILE for a second format", name, short)
		default:
			name = short
		}
		formatGiven = true
	}
	format, err := render.Named(name)
	if err == nil {
		out.format, out.formatGiven = format, formatGiven || name != render.Text.Name
	}
	return err
}

// chooseFiles takes those of the flags or else, unless the command skips them, those of fixloop.toml.
// The latter keep their folder and format wherever and however fixloop is called.
func (out *output) chooseFiles() error {
	given, source, dir := out.fileFlags, "--output", out.workdir
	format, formatGiven := out.format.Name, out.formatGiven
	if len(given) == 0 && !out.skipsConfiguredFiles {
		given, source, dir = out.config.Output, "fixloop.toml: output", out.config.Dir
		format, formatGiven = out.configured, out.configured != render.Text.Name
	}
	for _, text := range given {
		name, path, named := strings.Cut(text, "=")
		if !named || strings.ContainsAny(name, `./\`) {
			name, path = format, text
			// Annotations are meant for stdout, so choosing them says nothing about a file.
			if guess, known := render.ByEnding(path); known && (!formatGiven || format == render.GitHub.Name) {
				name = guess.Name
			}
		}
		file, err := out.checkFile(name, dir, path)
		if err != nil {
			return fmt.Errorf("%s %s: %w", source, text, err)
		}
		out.files = append(out.files, file)
	}
	return nil
}

func (out *output) checkFile(name, dir, path string) (outputFile, error) {
	if path == "" || path == "-" {
		return outputFile{}, errors.New("it names no file")
	}
	path = project.Abs(dir, path)
	if err := spareSource(path); err != nil {
		return outputFile{}, err
	}
	for _, input := range out.inputs {
		if project.SameFile(project.Abs(out.workdir, input), path) {
			return outputFile{}, errors.New("that would overwrite a file being read")
		}
	}
	format, err := render.Named(name)
	return outputFile{format, path}, err
}

// spareSource catches an --output that was mistaken for the file to test.
func spareSource(path string) error {
	if project.IsSource(path) && project.Holds("", path) {
		return errors.New("that would overwrite source code")
	}
	return nil
}
