package cli

import "github.com/spf13/cobra"

// healCommand is not implemented yet.
func (a *app) healCommand() *cobra.Command { return &cobra.Command{Use: "heal", Hidden: true} }
