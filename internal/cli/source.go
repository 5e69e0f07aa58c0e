package cli

import "github.com/spf13/cobra"

// sourceCommand is not implemented yet.
func (a *app) sourceCommand() *cobra.Command { return &cobra.Command{Use: "source", Hidden: true} }
