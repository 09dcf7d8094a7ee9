package cli

import (
	"context"
	_ "embed"
	"io"

	"github.com/spf13/cobra"
)

//go:embed guide.md
var guide string

func (c *cli) guideCommand() *cobra.Command {
	cmd := command("guide", "Print a short guide to Rote for an assistant", 0, 0, func(context.Context, []string) error {
		if c.json {
			return c.printJSON(map[string]string{"guide": guide})
		}
		_, err := io.WriteString(c.Out, guide)
		return err
	})
	cmd.PersistentPreRun = func(*cobra.Command, []string) {} // it needs no server
	return cmd
}
