package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

func (s *shell) lookCommands() []*cobra.Command {
	var req flow.SnapshotRequest
	snap := command("snap", "Print the page as text, with a ref such as @e5 for each control", 0, 0, func(ctx context.Context, _ []string) error {
		page, err := s.browser().Snapshot(ctx, req)
		if err != nil {
			return s.failed(err)
		}
		return s.result(page, func(p *printer) { s.printPage(p, &page) })
	})
	snap.Flags().StringVar(&req.Find, "find", "", "show a long page around these `WORDS`, or around the line of this number")
	snap.Flags().IntVar(&req.Tokens, "tokens", 0, "about how many tokens the text may have (default 6000)")
	return []*cobra.Command{
		snap, s.readCommand(), s.browserFilesCommand(),
		command("screenshot [FILE]", "Save a JPEG of the window, with its secrets covered", 0, 1, s.screenshot),
		command("tabs", "List the tabs; `do 'switch to the new tab'` goes on in another", 0, 0, s.tabs),
		logCommand(s, "console", "Show what the pages have logged", func(ctx context.Context) ([]flow.ConsoleLine, error) { return s.browser().Console(ctx) },
			func(l flow.ConsoleLine) []string {
				return []string{l.Time.Local().Format(time.TimeOnly), l.Level, l.Text}
			}),
		logCommand(s, "network", "Show the requests, and those that the gate stopped", func(ctx context.Context) ([]flow.NetworkLine, error) { return s.browser().Network(ctx) },
			func(l flow.NetworkLine) []string {
				status := "-"
				if l.Status != 0 {
					status = fmt.Sprint(l.Status)
				}
				if l.Gate != "" {
					status, l.URL = "gate", l.URL+"  ("+l.Gate+")"
				}
				return []string{l.Time.Local().Format(time.TimeOnly), status, l.Method, l.URL}
			}),
	}
}

func logCommand[Line any](s *shell, verb, short string, fetch func(context.Context) ([]Line, error), cells func(Line) []string) *cobra.Command {
	var limit uint16
	cmd := command(verb, short, 0, 0, func(ctx context.Context, _ []string) error {
		lines, err := fetch(ctx)
		if err != nil {
			return err
		}
		if earlier := len(lines) - int(limit); earlier > 0 {
			lines = lines[earlier:]
			s.progress("Raise --limit for the %s before these.", words.Count(earlier, "line"))
		} else if len(lines) == 0 {
			s.progress("There is nothing yet.")
		}
		return s.result(lines, func(p *printer) {
			for _, l := range lines {
				p.row(cells(l)...)
			}
		})
	})
	cmd.Flags().Uint16Var(&limit, "limit", 50, "show the latest `N`, of up to 300")
	return cmd
}

// pageNow takes a snapshot after something that has worked, and that must not seem to have failed for want of one.
func (s *shell) pageNow(ctx context.Context) *flow.Snapshot {
	page, err := s.browser().Snapshot(ctx, flow.SnapshotRequest{})
	if err != nil {
		s.progress("There is no snapshot: %s", s.explain(err))
		return nil
	}
	return &page
}

// printPage marks each line of the site's, so that none can pose as one of Rote's own.
func (s *shell) printPage(p *printer, page *flow.Snapshot) {
	if page == nil {
		return
	}
	head := "Snapshot"
	if page.ID != 0 {
		head += fmt.Sprint(" ", page.ID)
	}
	p.line("%s of %s at %s", head, recipe.Quote(page.Title), oneLine(page.URL))
	// The text's frame for a model says what that line has.
	text := strings.TrimPrefix(page.Text, fmt.Sprintf("<page>\nAddress: %s\nTitle: %s\n", page.URL, page.Title))
	for line := range strings.Lines(strings.TrimSuffix(text, "</page>")) {
		p.line("| %s", oneLine(strings.TrimSuffix(line, "\n")))
	}
	if page.Omitted > 0 {
		p.line("For the %s left out: %s", words.Count(page.Omitted, "line"), s.verb("snap --find WORDS"))
	}
}

// value prints what was read, a list with one record to a line.
func (p *printer) value(value json.RawMessage) {
	compact := func(v json.RawMessage) string {
		var out bytes.Buffer
		_ = json.Compact(&out, v) // it came as JSON
		return out.String()
	}
	var records []json.RawMessage
	if json.Unmarshal(value, &records) == nil && len(records) > 1 {
		lines := make([]string, len(records))
		for i, record := range records {
			lines[i] = compact(record)
		}
		p.line("[%s]", strings.Join(lines, ",\n "))
	} else if len(value) > 0 {
		p.line("%s", compact(value))
	}
}

func (s *shell) readCommand() *cobra.Command {
	var as, kind string
	var byExample bool
	cmd := command("read LABEL|KEYS", "Read the value by a label, or by an extractor's keys such as '{table: Unpaid, columns: {n: Invoice}}'", 1, 1, func(ctx context.Context, args []string) error {
		keys, err := extractorKeys(args[0], kind, byExample)
		if err != nil {
			return err
		}
		effect, err := s.browser().Extract(ctx, as, keys)
		if err != nil || effect.Held != nil {
			return s.tell(ctx, effect, err)
		}
		if as != "" {
			s.progress("The flow will read %s", oneLine(effect.Step))
		}
		return s.result(effect, func(p *printer) { p.value(effect.Value) })
	})
	cmd.Flags().StringVar(&as, "as", "", "have the saved flow return it under this `NAME`")
	cmd.Flags().StringVar(&kind, "type", "", "read it as this `TYPE`, such as number, money or date")
	cmd.Flags().BoolVar(&byExample, "example", false, "the argument is the value as the page shows it; Rote finds the way to it")
	return cmd
}

func extractorKeys(what, kind string, byExample bool) (string, error) {
	keys := map[string]string{}
	switch selector, isCSS := strings.CutPrefix(what, "css="); {
	case byExample:
		keys["example"] = what
	case strings.HasPrefix(what, "{") && kind != "":
		return "", errors.New("put the type among the keys, as in {label: Total, type: money}")
	case strings.HasPrefix(what, "{"):
		return what, nil
	case isRef(what):
		return "", errors.New("a flow reads data by words, and not by a ref. Give the value's label, or the value itself with --example")
	case isCSS:
		keys["css"] = selector
	default:
		keys["label"] = string(recipe.Literal(what))
	}
	if kind != "" {
		keys["type"] = kind
	}
	text, err := json.Marshal(keys)
	return string(text), err
}

func (s *shell) screenshot(ctx context.Context, args []string) error {
	picture, err := s.browser().Screenshot(ctx)
	if err != nil {
		return s.failed(err)
	}
	path := strings.Join(args, "")
	if path != "" {
		err = os.WriteFile(path, picture, 0o666)
	} else {
		var here *os.Root
		if here, err = os.OpenRoot("."); err == nil {
			path, err = createNew(here, s.name()+".jpg", picture)
			err = cmp.Or(err, here.Close())
		}
	}
	if err != nil {
		return err
	}
	return s.result(map[string]string{"file": path}, func(p *printer) { p.line("%s", path) })
}

func (s *shell) tabs(ctx context.Context, _ []string) error {
	tabs, err := s.browser().Tabs(ctx)
	if err != nil {
		return s.failed(err)
	}
	return s.result(tabs, func(p *printer) {
		for _, t := range tabs {
			p.row(map[bool]string{true: "*"}[t.Current], recipe.Quote(t.Title), t.URL)
		}
	})
}

func (s *shell) browserFilesCommand() *cobra.Command {
	var dir string
	cmd := command("files [NAME...]", "List the files that steps have made", 0, many, func(ctx context.Context, names []string) error {
		b, err := s.browser().Info(ctx)
		if err != nil {
			return err
		}
		for _, name := range names {
			if !slices.ContainsFunc(b.Files, func(f flow.RunFile) bool { return f.Name == name }) {
				return flow.Errorf(flow.CodeNotFound, "the browser has no file %q. See: %s", name, s.verb("files"))
			}
		}
		files := slices.DeleteFunc(b.Files, func(f flow.RunFile) bool { return len(names) > 0 && !slices.Contains(names, f.Name) })
		err = s.result(files, func(p *printer) {
			for _, f := range files {
				p.row(f.Name, f.Kind, words.Count(f.Size, "byte"), f.MediaType)
			}
			if len(files) == 0 {
				p.line("No step has made a file.")
			}
		})
		if err != nil || dir == "" {
			return err
		}
		return s.saveFrom(ctx, s.browser().File, s.verb("files"), files, dir)
	})
	cmd.Flags().StringVar(&dir, "save", "", "save the files in `DIR`, replacing none that is there")
	return cmd
}
