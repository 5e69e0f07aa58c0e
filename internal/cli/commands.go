package cli

import "github.com/spf13/cobra"

func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.testCommand(),
		a.readCommand(),
		a.showCommand(),
		a.acceptCommand(),
		a.sourceCommand(),
		a.healCommand(),
		a.comprehendCommand(),
		a.mcpCommand(),
		a.initCommand(),
		a.schemaCommand(),
	}
}
