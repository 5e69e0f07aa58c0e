// Package cli is the command line: arguments in, one call, the result out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"fixloop/internal/base/project"
	"fixloop/internal/config"
	"fixloop/internal/report"
	"fixloop/internal/result/render"
	"fixloop/internal/run"
	"fixloop/internal/source/edit"
)

// version is set by the release build.
var version string

// app holds what every command needs: the process's folder, environment and streams, and the configuration.
type app struct {
	workdir        string
	environ        []string
	stdin          io.Reader
	stdout, stderr io.Writer

	// config holds the flags' defaults and, once they are parsed, their values.
	config config.Config
	// configErr waits until a command needs the file, so that --help always works.
	configErr error
	// status is the exit code of a command that returns no error. An error exits with 2.
	status int
}

// Main runs the command line of this process, and returns its exit code.
func Main() int {
	a := &app{environ: os.Environ(), stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	ctx, stop := untilSignal()
	defer stop()
	err := a.run(ctx, os.Args[1:])
	if err == nil {
		return a.status
	}
	err = errors.New(run.WithoutSecrets(a.workdir, a.environ, err.Error()))
	a.notify(err.Error())
	if len(os.Args) > 1 && os.Args[1] == "hook" {
		return 0 // to an agent, 2 means that it may not stop
	}
	if asksForJSON(os.Args[1:]) {
		_ = render.JSON.Write(a.stdout, report.Refusal(err), render.Options{}) // stderr has the cause too
	}
	return report.Error.ExitCode()
}

func (a *app) run(ctx context.Context, args []string) error {
	var err error
	if a.workdir, err = project.Workdir(); err != nil {
		return fmt.Errorf("cannot find the working directory: %w", err)
	}
	for _, note := range edit.Recover(a.workdir) {
		a.notify(note)
	}
	a.config, a.configErr = config.Load(a.workdir)

	root := &cobra.Command{
		Use:   "fixloop",
		Short: "Run a project's tests and get a small, exact account of what failed",
		Long: "fixloop runs a project's tests and gives a small, exact account of what failed.\n\n" +
			"It exits with 0 if they passed, 1 if they failed, and 2 if no verdict can be trusted.",
		Example:       "  fixloop test\n  fixloop test --failed\n  fixloop show a41f9c",
		Version:       currentVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(a.testCommand(), a.verifyCommand(), a.readCommand(), a.showCommand(), a.traceCommand(),
		a.acceptCommand(), a.sourceCommand(), a.healCommand(), a.comprehendCommand(), a.mcpCommand(), a.initCommand(),
		a.hookCommand(), a.schemaCommand())
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		err = fmt.Errorf("%w (see `%s --help`; a runner's own flags go in its command, after --)", err, cmd.CommandPath())
		if cmd.Name() == "test" || cmd.Name() == "verify" {
			return a.outputIn(args).refuse(err)
		}
		return err
	})
	root.SetArgs(args)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	return root.ExecuteContext(ctx)
}

// call reads the arguments that test, verify and heal have alike: paths, and perhaps a command after "--".
func (a *app) call(cmd *cobra.Command, args []string) config.Call {
	call := config.Call{Workdir: a.workdir, Environ: a.environ, Paths: args, Detect: cmd.Flags().Changed("runner")}
	call.Name, _ = cmd.Flags().GetString("name")
	call.OwnJUnit = cmd.Flags().Changed("junit")
	if dash := cmd.ArgsLenAtDash(); dash >= 0 && dash < len(args) {
		call.Paths, call.Command = args[:dash], args[dash:]
	}
	return call
}

// notify writes one line on stderr.
func (a *app) notify(text string) {
	_, _ = fmt.Fprintln(a.stderr, "fixloop:", text)
}

// asksForJSON reads arguments that may not parse, so that whoever expects a
// report gets one even for a bad flag.
func asksForJSON(args []string) bool {
	if dash := slices.Index(args, "--"); dash >= 0 {
		args = args[:dash]
	}
	if len(args) == 0 || !slices.Contains([]string{"test", "verify", "read", "show", "trace"}, args[0]) {
		return false
	}
	format := slices.Index(args, "--format")
	return slices.Contains(args, "--json") || slices.Contains(args, "--format=json") ||
		format >= 0 && slices.Index(args[format:], "json") == 1
}

// untilSignal returns a context whose cause names the signal that ended it.
func untilSignal() (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // nohup asks us to carry on
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		select {
		case received := <-signals:
			cancel(errors.New("the run was interrupted (signal: " + received.String() + ")"))
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

func currentVersion() string {
	if info, known := debug.ReadBuildInfo(); version == "" && known {
		return info.Main.Version
	}
	return version
}
