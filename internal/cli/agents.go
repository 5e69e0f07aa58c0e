package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"fixloop/internal/mcp"
	"fixloop/internal/setup"
)

func (a *app) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Serve test, show, source and heal to an agent, over MCP on stdio",
		Example: "  claude mcp add -s project fixloop -- fixloop mcp\n  codex mcp add fixloop -- fixloop mcp",
		Args:    cobra.NoArgs,
	}
	patience := cmd.Flags().Duration("patience", mcp.DefaultPatience, "the `TIME` after which a call answers that its run is still going")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *patience <= 0 {
			return errors.New("--patience must be more than 0")
		}
		settings := mcp.Settings{Workdir: a.workdir, Environ: a.environ, Version: currentVersion(), Patience: *patience}
		return mcp.Serve(cmd.Context(), settings, a.stdin, a.stdout)
	}
	return cmd
}

func (a *app) initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Tell this project's coding agents how to use fixloop",
		Long: "Add a short marked block to AGENTS.md, or to the CLAUDE.md that is there, and print\n" +
			"the diff. All else in those files is kept, and a second run changes nothing.",
		Example: "  fixloop init\n  fixloop init --mcp --dry-run",
		Args:    cobra.NoArgs,
	}
	withMCP := cmd.Flags().Bool("mcp", false, "also register the MCP server in .mcp.json")
	dryRun := cmd.Flags().Bool("dry-run", false, "print the diff and write nothing")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if a.configErr != nil {
			return a.configErr
		}
		changes, err := setup.Plan(a.config.Target(a.call(cmd, nil)), *withMCP)
		if err != nil {
			return err
		}
		if len(changes) == 0 {
			a.notify("nothing to change")
		}
		for _, change := range changes {
			if !*dryRun {
				if err := change.Write(); err != nil {
					return err
				}
			}
			if _, err := io.WriteString(a.stdout, change.Diff()); err != nil {
				return err
			}
		}
		return nil
	}
	return cmd
}
