package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/dataset"
)

// dataFlags say which data is meant, and in what form.
type dataFlags struct {
	flow.Selection
	flow.Freshness
	flow.Export
	params      []string
	run, output string
	limit       int
}

func (c *cli) dataCommands() []*cobra.Command {
	var f dataFlags
	ofSeries := func(use, short string, least, most int, run func(context.Context, []string, dataFlags) error) *cobra.Command {
		cmd := command(use, short, least, most, func(ctx context.Context, args []string) (err error) {
			chosen := f.Series+f.Schedule != "" || len(f.params) > 0 || f.Freshness != flow.Freshness{}
			if (f.run == "") == (len(args) == 0) || f.run != "" && chosen {
				return errors.New("name a flow, for its latest data, or only a run with --run")
			}
			if f.Params, err = flow.ParseParams(f.params); err != nil {
				return err
			}
			return run(ctx, args, f)
		})
		cmd.Flags().StringArrayVarP(&f.params, "param", "p", nil, "a parameter of the runs, as `NAME=VALUE`")
		cmd.Flags().StringVar(&f.Schedule, "schedule", "", "take the parameters of the schedule with this `NAME`")
		cmd.Flags().StringVar(&f.Series, "series", "", "take those of the series with this `ID`")
		if least == 0 {
			cmd.Flags().StringVar(&f.run, "run", "", "the `ID` of a run, in place of a flow's latest")
		}
		return cmd
	}
	data := ofSeries("data [FLOW]", "Print a flow's latest good data; exit 1 if it is stale", 0, 1, c.data)
	data.Flags().StringVar(&f.Format, "format", "", "json, csv or xlsx (default: by the name of --output, or else json)")
	data.Flags().StringVar(&f.Table, "table", "", "the `PATH` of the list for a CSV file, or rote.values")
	data.Flags().StringVarP(&f.output, "output", "o", "", "write it to `FILE`")
	data.Flags().DurationVar(&f.MaxAge, "max-age", 0, "refuse data that is older, such as 26h")
	data.Flags().BoolVar(&f.Strict, "strict", false, "refuse data that is stale, flagged or cut")
	history := ofSeries("history FLOW [FIELD]", "List the values of a flow's results", 1, 2, c.history)
	series := command("series FLOW", "List the sets of parameters for which a flow has data", 1, 1, func(ctx context.Context, args []string) error { return c.series(ctx, args[0], f.limit) })
	for _, cmd := range []*cobra.Command{history, series} {
		cmd.Flags().IntVar(&f.limit, "limit", 20, "how many to list")
	}
	return []*cobra.Command{data, history, series, ofSeries("changes [FLOW]", "Show how a flow's latest data differs from the result before it", 0, 1, c.changes)}
}

// find returns the data that is meant, and says on standard error what a reader must know about it.
func (c *cli) find(ctx context.Context, args []string, f dataFlags) (latest flow.Latest, err error) {
	if f.run != "" {
		latest.Result, err = c.api.Result(ctx, f.run)
	} else {
		latest, err = c.api.Latest(ctx, args[0], f.Selection, f.Freshness)
	}
	if c.ran = flow.CodeOf(err) == flow.CodeStale; err != nil {
		return latest, err
	}
	c.progress("Read %s ago, by run %s.", max(0, time.Since(latest.ReadAt)).Round(time.Second), latest.Run)
	for _, path := range latest.Cut {
		c.progress("Warning: the list %s is cut at the flow's own limit.", path)
	}
	for _, v := range latest.Violations {
		c.progress("Warning: the data is flagged: %s.", v.Message)
	}
	if latest.Stale != nil {
		c.progress("Warning: the data is stale (%s). See: rote status %s", *latest.Stale, latest.Flow)
	}
	return latest, nil
}

func (c *cli) data(ctx context.Context, args []string, f dataFlags) error {
	f.Format = strings.ToLower(cmp.Or(f.Format, strings.TrimPrefix(filepath.Ext(f.output), "."), "json"))
	file, isFile := c.Out.(*os.File)
	onTerminal := f.output == "" && isFile && term.IsTerminal(int(file.Fd()))
	if c.json && f.Format != "json" {
		return errors.New("--json goes only with the format json")
	} else if onTerminal && f.Format == "xlsx" {
		return errors.New("a workbook is not text: name a file with --output")
	}
	latest, err := c.find(ctx, args, f)
	if err != nil {
		return err
	}
	var whole any = latest
	if f.run != "" {
		whole = latest.Result
	}
	content, err := json.MarshalIndent(whole, "", "  ")
	if content = append(content, '\n'); f.Format != "json" || f.Table != "" {
		content, err = c.api.ExportRun(ctx, latest.Run, f.Export)
	}
	switch {
	case err != nil:
	case f.output != "":
		err = os.WriteFile(f.output, content, 0o666)
	case onTerminal:
		_, err = c.Out.Write([]byte(printable(strings.ReplaceAll(string(content), "\r\n", "\n"))))
	default:
		_, err = c.Out.Write(content)
	}
	if err == nil && latest.Stale != nil {
		return errFailed
	}
	return err
}

func (c *cli) changes(ctx context.Context, args []string, f dataFlags) error {
	latest, err := c.find(ctx, args, f)
	if err != nil {
		return err
	}
	changes, err := c.api.Changes(ctx, latest.Run)
	if err != nil {
		return err
	}
	return c.result(changes, func(p *printer) {
		if changes.Previous == nil {
			p.line("This is the first result with these parameters.")
			return
		} else if !changes.Changed {
			p.line("Nothing has changed since run %s.", *changes.Previous)
		}
		for _, v := range changes.Values {
			p.line("%s: %s → %s", v.Path, valueText(v.Before), valueText(v.After))
		}
		for _, l := range changes.Lists {
			p.line("%s: %d added, %d removed, %d changed%s", l.Path, len(l.Added), len(l.Removed), len(l.Changed), map[bool]string{true: ", in a list that is cut"}[l.Cut])
			for _, row := range l.Added {
				p.line("  + %s", row)
			}
			for _, row := range l.Removed {
				p.line("  - %s", row)
			}
			for _, row := range l.Changed {
				for _, v := range row.Values {
					p.line("  ~ %s, %s: %s → %s", valueText(row.Key), v.Path, valueText(v.Before), valueText(v.After))
				}
			}
		}
	})
}

func valueText(value json.RawMessage) string {
	wrapped, _ := dataset.Decode(json.RawMessage(`{"v":` + string(value) + `}`)) // what is not JSON shows as null does
	v := wrapped["v"]
	if _, isAmount := dataset.Amount(v); v != nil && !isAmount && value[0] != '"' {
		return string(value)
	}
	return cmp.Or(dataset.Text(v), "-")
}

func (c *cli) history(ctx context.Context, args []string, f dataFlags) error {
	points, _, err := c.api.History(ctx, args[0], f.Selection, append(args, "")[1], "", f.limit)
	if err != nil {
		return err
	}
	return c.result(points, func(p *printer) {
		var paths []string
		if len(points) > 0 {
			paths = slices.Sorted(maps.Keys(points[0].Fields))
		}
		p.row(slices.Concat([]string{"READ"}, paths, []string{"RUN", ""})...)
		for _, point := range points {
			cells := []string{when(&point.ReadAt)}
			for _, path := range paths {
				cells = append(cells, valueText(point.Fields[path])+map[bool]string{true: " (cut)"}[slices.Contains(point.Cut, path)])
			}
			p.row(append(cells, point.Run, map[bool]string{true: "flagged"}[point.Flagged])...)
		}
	})
}

func (c *cli) series(ctx context.Context, name string, limit int) error {
	all, _, err := c.api.Series(ctx, name, "", limit)
	if err != nil {
		return err
	}
	return c.result(all, func(p *printer) {
		p.row("SERIES", "READ", "STALE", "SCHEDULES", "PARAMETERS")
		for _, s := range all {
			params, _ := json.Marshal(s.Params) // they were read from JSON
			p.row(s.ID, when(&s.ReadAt), *cmp.Or(s.Stale, new("-")), cmp.Or(strings.Join(s.Schedules, " "), "-"), string(params))
		}
	})
}
