package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/importer"
	"github.com/rote/rote/internal/playwright"
)

func (c *cli) importCommands() []*cobra.Command {
	var name, format, run, output string
	var replace bool
	in := command("import FILE", "Print the flow file for a Chrome DevTools recording, or import a bundle to wait for review", 1, 1,
		func(ctx context.Context, args []string) error {
			data, err := c.readFile(args[0], flow.MaxImportBytes)
			switch bundle := flow.IsBundle(data); {
			case err != nil:
				return err
			case bundle && name != "":
				return errors.New("a bundle keeps its name, which is a part of its version")
			case bundle:
				return c.importBundle(ctx, data, replace)
			case replace:
				return errors.New("--replace goes only with a bundle: importing a recording saves nothing")
			}
			return c.importRecording(data, name)
		})
	in.Flags().StringVar(&name, "name", "", "name a recording's flow `NAME`, and not after its title")
	in.Flags().BoolVar(&replace, "replace", false, "let a bundle replace the file and schedules of a flow of its name")
	out := command("export (FLOW [DIGEST] | --run RUN)", "Export a version for another Rote or as a Playwright script, or a run as a HAR", 0, 2,
		func(ctx context.Context, args []string) error {
			content, err := c.export(ctx, args, strings.ToLower(format), run)
			if err != nil && !errors.Is(err, errFailed) {
				return err
			} else if output != "" {
				return cmp.Or(os.WriteFile(output, content, 0o666), err)
			}
			return cmp.Or(c.printFile(string(content)), err)
		})
	out.Flags().StringVar(&format, "format", "", "bundle (the default) or playwright for a flow; har for a run")
	out.Flags().StringVar(&run, "run", "", "export the requests of `RUN`")
	out.Flags().StringVarP(&output, "output", "o", "", "write it to `FILE`")
	return []*cobra.Command{in, out}
}

// printFile prints a file byte for byte, unless a terminal would show it.
func (c *cli) printFile(text string) error {
	if out, ok := c.Out.(*os.File); ok && term.IsTerminal(int(out.Fd())) {
		text = printable(text)
	}
	_, err := io.WriteString(c.Out, text)
	return err
}

func (c *cli) importRecording(data []byte, name string) error {
	made, err := importer.Convert(data, name)
	if err != nil {
		return err
	}
	if c.json {
		err = c.printJSON(made)
	} else {
		err = c.printFile(made.Source)
	}
	for _, note := range made.Notes {
		c.progress("%s", note)
	}
	for _, s := range made.Secrets {
		c.progress("Before learning: rote secret set %s --origin %s", s.Name, s.Origin)
	}
	if err == nil && slices.ContainsFunc(made.Notes, func(n flow.ImportNote) bool { return n.Kind == flow.NoteOmitted }) {
		return errFailed
	}
	return err
}

func (c *cli) importBundle(ctx context.Context, data []byte, replace bool) error {
	a, err := c.api.ImportBundle(ctx, data, replace)
	if err != nil {
		return err
	}
	return c.result(a, func(p *printer) {
		if p.line("Imported %s version %s. Its flow file is %s.", a.Flow, short(&a.Version), a.File); len(a.Secrets) > 0 {
			p.line("It needs these secrets: %s", strings.Join(a.Secrets, ", "))
		}
		if a.Current {
			p.line("That version was the approved one already.")
		} else {
			p.line("It is not approved. Next: rote inspect %s %s", a.Flow, short(&a.Version))
		}
	})
}

func (c *cli) export(ctx context.Context, args []string, format, run string) ([]byte, error) {
	switch {
	case (run == "") == (len(args) == 0):
		return nil, errors.New("usage: rote export FLOW [DIGEST], or rote export --run RUN")
	case run != "" && cmp.Or(format, "har") == "har":
		return c.api.ExportHAR(ctx, run)
	case run != "" || !slices.Contains([]string{"", "bundle", "playwright"}, format):
		return nil, fmt.Errorf("a flow is exported as bundle or playwright, and a run (--run) as har, not as %q", format)
	case c.json && format == "playwright":
		return nil, errors.New("--json does not go with a script")
	}
	f, err := c.api.Flow(ctx, args[0])
	if err != nil {
		return nil, err
	}
	digest := *cmp.Or(f.Version, new(""))
	if len(args) > 1 {
		digest = args[1]
	}
	if digest, err = c.digest(ctx, f.Name, digest); err != nil {
		return nil, err
	}
	c.progress("Version %s of %s%s.", short(&digest), f.Name, map[bool]string{true: ", which is not approved"}[f.Version == nil || *f.Version != digest])
	if format != "playwright" {
		return c.api.ExportBundle(ctx, f.Name, digest)
	}
	script, err := c.api.ExportPlaywright(ctx, f.Name, digest)
	if err != nil {
		return nil, err
	}
	c.progress("The script has no gate and no journal: running it twice writes twice.")
	gaps, guards := playwright.Lacks(string(script))
	for _, guard := range guards {
		c.progress("Left out: %s", guard)
	}
	for _, gap := range gaps {
		c.progress("Not carried over, so the script refuses to start: %s", gap)
		err = errFailed
	}
	return script, err
}
