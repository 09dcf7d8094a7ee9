package cli

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/rote/rote/internal/mcp"
)

func (c *cli) mcpCommand() *cobra.Command {
	var tools, writes string
	cmd := command("mcp", "Offer the approved flows and a browser to an assistant, by MCP on standard input and output", 0, 0, func(ctx context.Context, _ []string) (err error) {
		o := mcp.Options{Dashboard: c.url, Log: slog.New(slog.NewTextHandler(c.Err, nil))}
		if o.Tools, err = mcp.ParseFilter(tools); err != nil {
			return fmt.Errorf("--tools: %w", err)
		}
		if o.Writes, err = mcp.ParseWrites(writes); err != nil {
			return fmt.Errorf("--writes: %w", err)
		}
		// A client shows why its server did not start, but seldom why a list is empty.
		if _, err := c.api.Signatures(ctx); err != nil {
			return err
		}
		c.ran = true
		return mcp.Serve(ctx, c.api, o, c.In, c.Out)
	})
	cmd.Flags().StringVar(&tools, "tools", "*", "offer only the tools that match these `patterns`, such as 'read_*,!read_payroll'")
	cmd.Flags().StringVar(&writes, "writes", string(mcp.WritesOff), "offer flows that write: off, confirm (the client asks its user) or watch (an approver releases each write)")
	return cmd
}
