package cli

import "github.com/spf13/cobra"

// comprehendCommand is not implemented yet.
func (a *app) comprehendCommand() *cobra.Command {
	return &cobra.Command{Use: "comprehend", Hidden: true}
}
