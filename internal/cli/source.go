package cli

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"fixloop/internal/report"
	"fixloop/internal/runner/known"
	"fixloop/internal/source/items"
	"fixloop/internal/source/syntax"
)

func (a *app) sourceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "source",
		Short: "Find and edit tests, steps, hooks and page objects by syntax",
		Long: "Find and edit tests, steps, hooks and page objects by syntax, without running anything.\n" +
			"An edit prints a diff, and writes only with --apply.",
		Example: `  fixloop source list tests
  fixloop source read login_test.js 'signs in'
  fixloop source replace login_test.js:7 --code "I.click('Log in')" --hash 3f2a9c0e7b1d4a56 --apply
  fixloop source add pages/login.js --code "logOut() { I.click('Log out') }"`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.PersistentFlags().Bool("json", false, "print JSON, for errors too")
	cmd.AddCommand(a.sourceList(), a.sourceRead(),
		a.sourceEdit("replace", "Put other code in the place of an item", items.Project.Replace),
		a.sourceEdit("add", "Add a test, a hook or a member to a suite, a page object or a file", items.Project.Add),
		a.sourceEdit("remove", "Remove a test, a step, a hook or a member", items.Project.Remove))
	return cmd
}

func (a *app) sourceList() *cobra.Command {
	cmd := &cobra.Command{Use: "list [flags] [PATH...]", Short: "List suites, tests, steps, hooks and page objects"}
	kinds := cmd.Flags().StringSlice("kind", nil, "list only these `KINDS`: "+strings.Join(items.KindNames(), ", "))
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		listing, err := a.project().List(cmd.Context(), paths, *kinds)
		return a.answer(cmd, listing, err, func() string {
			for _, note := range listing.Notes {
				a.notify(note)
			}
			if len(listing.Files) == 0 {
				a.notify("found nothing to list")
			} else if listing.Root != a.workdir {
				a.notify("paths start at " + listing.Root)
			}
			return listing.Text()
		})
	}
	return cmd
}

func targetOf(cmd *cobra.Command, args []string) items.Target {
	kind, _ := cmd.Flags().GetString("kind")
	return items.Target{Place: args[0], Name: strings.Join(args[1:], ""), Kind: kind}
}

func targetCommand(name, short string) *cobra.Command {
	cmd := &cobra.Command{Use: name + " [flags] FILE[:LINE[:COLUMN]] [NAME]", Short: short, Args: cobra.RangeArgs(1, 2)}
	cmd.Flags().String("kind", "", "the item's `KIND`: "+strings.Join(items.KindNames(), ", "))
	return cmd
}

func (a *app) sourceRead() *cobra.Command {
	cmd := targetCommand("read", "Print an item's code, and on stderr its file's hash")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		excerpt, err := a.project().Read(targetOf(cmd, args))
		return a.answer(cmd, excerpt, err, func() string {
			a.notify(excerpt.Heading())
			return excerpt.Code + "\n"
		})
	}
	return cmd
}

func (a *app) sourceEdit(name, short string, do func(items.Project, context.Context, items.Request) (items.Result, error)) *cobra.Command {
	var request items.Request
	cmd := targetCommand(name, short)
	flags := cmd.Flags()
	flags.BoolVar(&request.Apply, "apply", false, "write the file")
	flags.StringVar(&request.Hash, "hash", "", "refuse unless the file has this `HASH`, from read or list")
	if name != "remove" {
		flags.StringVar(&request.Code, "code", "", "the new `CODE` (default: read from stdin)")
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var result items.Result
		if code := flags.Lookup("code"); code != nil && !code.Changed {
			request.Code, err = a.codeFromStdin(cmd.Context())
		}
		request.Target = targetOf(cmd, args)
		if err == nil {
			result, err = do(a.project(), cmd.Context(), request)
		}
		return a.answer(cmd, result, err, func() string {
			switch {
			case result.Diff == "":
				a.notify("nothing changes")
			case result.Applied:
				a.notify("wrote " + result.File + ", hash " + result.Hash)
			default:
				a.notify("nothing is written: add --apply --hash " + result.Hash)
			}
			return result.Diff
		})
	}
	return cmd
}

func (a *app) codeFromStdin(ctx context.Context) (string, error) {
	if output, ok := a.stdin.(io.Writer); ok && a.isTerminal(output) {
		return "", errors.New("give the new code with --code, or on stdin")
	}
	var code []byte
	done := make(chan error, 1)
	go func() { // a read cannot be interrupted
		var err error
		code, err = io.ReadAll(io.LimitReader(transform.NewReader(a.stdin, unicode.BOMOverride(transform.Nop)), syntax.MaxBytes+1))
		done <- err
	}()
	select {
	case err := <-done:
		return string(code), err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

// answer prints the outcome of a source command, as JSON or as text.
func (a *app) answer(cmd *cobra.Command, result any, failure error, text func() string) error {
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		if failure != nil {
			result = struct {
				Error string `json:"error"`
				Code  string `json:"code,omitempty"`
			}{failure.Error(), items.ErrorCode(failure)}
		}
		return errors.Join(failure, report.NewEncoder(a.stdout, "  ").Encode(result))
	}
	if failure == nil {
		_, failure = io.WriteString(a.stdout, text())
	}
	return failure
}

func (a *app) project() items.Project {
	return items.Project{Root: known.NearestRoot(a.workdir), Workdir: a.workdir}
}
