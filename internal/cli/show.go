package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"fixloop/internal/report"
	"fixloop/internal/run"
)

func (a *app) showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show [flags] [ID]",
		Short: "Show the last report again, one failure in full, or the runner's own output",
		Example: `  fixloop show --json
  fixloop show a41f9c
  fixloop show --log`,
		Args: cobra.MaximumNArgs(1),
	}
	out := a.outputFlags(cmd)
	out.skipsConfiguredFiles = true
	wantsLog := cmd.Flags().Bool("log", false, "print the runner's own output")
	cmd.RunE = func(cmd *cobra.Command, ids []string) error {
		if *wantsLog {
			return a.showLog(ids)
		}
		if len(ids) > 0 {
			out.only = &ids[0]
		}
		if err := out.prepare(cmd); err != nil {
			return err
		}
		boundHeap()
		var last run.Result
		var err error
		if out.only != nil {
			last, err = run.Find(a.workdir, *out.only, out.config.Options)
		} else {
			last, err = run.Last(a.workdir, out.needsTests())
		}
		if err != nil {
			return err
		}
		return out.write(last)
	}
	return cmd
}

func (a *app) showLog(ids []string) error {
	if len(ids) > 0 {
		return errors.New("--log is of the whole run, so it takes no id")
	}
	log, err := run.LastLog(a.workdir)
	if err == nil {
		_, err = io.WriteString(a.stdout, log)
	}
	return err
}

func (a *app) acceptCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "accept [ID...]",
		Short: "Accept that failing tests were deleted, skipped or edited (for a person to run)",
		Long: "Accept the weakened tests with the given ids, or all of them, so that reports stop\n" +
			"naming them and --strict passes. An id may also be that of a failed step or threshold\n" +
			"whose command will not be run again. This is a decision for a person, not for an agent.",
		Example: "  fixloop accept\n  fixloop accept a41f9c",
		RunE: func(cmd *cobra.Command, ids []string) error {
			accepted, err := run.Accept(cmd.Context(), a.workdir, ids)
			for _, w := range accepted {
				_, _ = fmt.Fprintf(a.stdout, "accepted [%s] %q: %s\n", w.ID, cmp.Or(w.Test, w.Suite, "the command"), w.Why)
			}
			if err == nil && len(accepted) == 0 {
				_, err = fmt.Fprintln(a.stdout, "no weakened test is on record")
			}
			return err
		},
	}
}

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of the report",
		Example: "  fixloop schema > report.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			schema, err := report.Schema()
			if err != nil {
				return err
			}
			return report.NewEncoder(a.stdout, "  ").Encode(schema)
		},
	}
}
