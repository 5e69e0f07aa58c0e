package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"fixloop/internal/run"
)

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
