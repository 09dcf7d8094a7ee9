package cli

import (
	"context"

	"github.com/rote/rote/flow"
)

// printWritten prints the file that a model wrote, byte for byte unless a terminal would show it.
func (c *cli) printWritten(ctx context.Context, args []string) error {
	r, err := c.review(ctx, args)
	if err != nil {
		return err
	}
	file, err := c.api.WrittenFile(ctx, r.Flow, r.Digest)
	if err != nil {
		return err
	} else if c.json {
		return c.printJSON(r.Written)
	}
	if r.Written != nil && r.Written.Version != r.Digest {
		c.progress("This is the file of version %s. It lacks what has changed since: rote diff %s %s %[1]s", short(&r.Written.Version), r.Flow, short(&r.Digest))
	}
	return c.printFile(string(file))
}

func (p *printer) written(r flow.Review) {
	if r.Written == nil {
		return
	}
	p.line("\n%s\nAs a flow file: rote inspect %s %s --written", r.Authorship(), r.Flow, short(&r.Digest))
}
