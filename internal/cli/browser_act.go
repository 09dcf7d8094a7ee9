package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

var isRef = regexp.MustCompile(`^@e\d+$`).MatchString

// quoted spells an argument as a step's text, in which nothing then expands.
func quoted(text string) string { return recipe.Quote(string(recipe.Literal(text))) }

// stepCommand makes a verb that takes the step which spell returns.
func (s *shell) stepCommand(use, short string, least, most int, spell func(args []string) (flow.Action, error)) *cobra.Command {
	cmd := command(use, short, least, most, func(ctx context.Context, args []string) error {
		action, err := spell(args)
		if err != nil {
			return err
		}
		action.Snapshot = s.snapshot
		effect, err := s.browser().Act(ctx, action)
		return s.tell(ctx, effect, err)
	})
	cmd.Flags().BoolVarP(&s.snap, "snap", "s", false, "print a snapshot afterwards")
	return cmd
}

// controlCommand is stepCommand for a verb whose first argument is a target. Spell gets that as a step has it.
func (s *shell) controlCommand(use, short string, least, most int, spell func(target string, rest []string) (flow.Action, error)) *cobra.Command {
	var row, section string
	cmd := s.stepCommand(use, short, least, most, func(args []string) (flow.Action, error) {
		target := args[0]
		if isRef(target) && row+section != "" {
			return flow.Action{}, errors.New("a ref names one control, so it takes no --row or --in")
		} else if !isRef(target) && !strings.HasPrefix(target, "css=") {
			target = quoted(target)
		}
		if row != "" {
			target += " in the row " + quoted(row)
		}
		if section != "" {
			target += " in " + quoted(section)
		}
		return spell(target, args[1:])
	})
	cmd.Flags().StringVar(&row, "row", "", "the `KEY` of the record that holds the control")
	cmd.Flags().StringVar(&section, "in", "", "the `HEADING` under which it is")
	s.addSnapshotFlag(cmd)
	return cmd
}

func (s *shell) addSnapshotFlag(cmd *cobra.Command) {
	cmd.Flags().IntVar(&s.snapshot, "snapshot", 0, "the `ID` of the snapshot that the ref comes from; the default is the latest")
}

func (s *shell) actCommands() []*cobra.Command {
	on := func(verb, step, short string) *cobra.Command {
		return s.controlCommand(verb+" TARGET", short, 1, 1, func(target string, _ []string) (flow.Action, error) {
			return flow.Action{Step: step + " " + target}, nil
		})
	}
	with := func(use, step, short string) *cobra.Command {
		return s.stepCommand(use, short, 1, 1, func(args []string) (flow.Action, error) { return flow.Action{Step: step + " " + args[0]}, nil })
	}
	return []*cobra.Command{
		on("click", "click", "Click a control"),
		on("hover", "hover over", "Move the pointer to a control"),
		on("check", "check", "Set a checkbox, switch or radio button"),
		on("uncheck", "uncheck", "Clear a checkbox or switch"),
		on("download", "download", "Keep the file that a control leads to; `files` fetches it"),
		with("press KEY", "press", "Press a key, such as Enter or Control+K"),
		with("goto URL", "open", "Load a URL or a path on the browser's origins"),
		s.typeCommand(), s.selectCommand(), s.uploadCommand(), s.waitCommand(), s.confirmCommand(), s.doStepCommand(),
	}
}

const asUsage = "make it the parameter `NAME` of the saved flow; NAME:number makes that a number"

// valueAs spells a value, or with a name the parameter whose example it is.
func valueAs(as, value string) (string, flow.Params, error) {
	name, kind, _ := strings.Cut(as, ":")
	switch _, notNumber := json.Marshal(json.Number(value)); {
	case as == "":
		return quoted(value), nil, nil
	case kind == "":
		return string(recipe.Ref(name)), flow.Params{name: value}, nil
	case kind != "number":
		return "", nil, fmt.Errorf("--as %s: give NAME or NAME:number", as)
	case notNumber != nil || value == "":
		return "", nil, fmt.Errorf("--as %s: the value is not a number such as 120.50", as)
	}
	return string(recipe.Ref(name)), flow.Params{name: json.Number(value)}, nil
}

func (s *shell) typeCommand() *cobra.Command {
	var as, secret string
	cmd := s.controlCommand("type TARGET [TEXT]", "Replace a field's text; with no TEXT, read it from standard input or a prompt", 1, 2,
		func(target string, rest []string) (flow.Action, error) {
			switch {
			case secret != "" && len(rest) > 0:
				return flow.Action{}, errors.New("give a TEXT or --secret, not both")
			case secret != "":
				return flow.Action{Step: "type " + string(recipe.Ref(recipe.SecretPrefix+secret)) + " into " + target}, nil
			case len(rest) == 0:
				text, err := s.readSecret()
				if err != nil || text == "" {
					return flow.Action{}, cmp.Or(err, errors.New("there is nothing to type: give a TEXT, or put it on standard input"))
				}
				rest = []string{text}
			case rest[0] == "" && as == "":
				return flow.Action{Step: "clear " + target}, nil
			}
			value, params, err := valueAs(as, rest[0])
			return flow.Action{Step: "type " + value + " into " + target, Params: params}, err
		})
	cmd.Flags().StringVar(&as, "as", "", asUsage)
	cmd.Flags().StringVar(&secret, "secret", "", "type the secret `NAME`, which the browser was opened with")
	cmd.MarkFlagsMutuallyExclusive("as", "secret")
	return cmd
}

func (s *shell) selectCommand() *cobra.Command {
	var as string
	cmd := s.controlCommand("select TARGET OPTION...", "Choose options by their labels", 2, many, func(target string, options []string) (flow.Action, error) {
		if as != "" && len(options) > 1 {
			return flow.Action{}, errors.New("--as takes one option")
		}
		values, params, err := valueAs(as, options[0])
		for _, option := range options[1:] {
			values += ", " + quoted(option)
		}
		return flow.Action{Step: "select " + values + " in " + target, Params: params}, err
	})
	cmd.Flags().StringVar(&as, "as", "", asUsage)
	return cmd
}

func (s *shell) uploadCommand() *cobra.Command {
	var as string
	cmd := s.controlCommand("upload TARGET FILE", "Give a file to a file field, or to the button that asks for one", 2, 2, func(target string, rest []string) (flow.Action, error) {
		content, err := s.readFile(rest[0], flow.MaxUploadBytes)
		if len(content) > flow.MaxUploadBytes {
			err = fmt.Errorf("%s is over %d MiB", rest[0], flow.MaxUploadBytes>>20)
		}
		return flow.Action{Step: "upload " + string(recipe.Ref(as)) + " to " + target, Params: flow.Params{as: flow.Upload{Name: filepath.Base(rest[0]), Content: content}}}, err
	})
	cmd.Flags().StringVar(&as, "as", "file", "the `NAME` of the saved flow's parameter")
	return cmd
}

func (s *shell) waitCommand() *cobra.Command {
	var gone, address bool
	var limit string
	cmd := s.stepCommand("wait TEXT", "Wait until the page shows a text, in which * matches anything", 1, 1, func(args []string) (flow.Action, error) {
		step := "wait for " + quoted(args[0])
		if gone {
			step = "wait until " + quoted(args[0]) + " is gone"
		} else if address {
			step = "wait until the URL is " + quoted(args[0])
		}
		if limit != "" {
			step += ", up to " + limit
		}
		return flow.Action{Step: step}, nil
	})
	cmd.Flags().BoolVar(&gone, "gone", false, "wait until it no longer does")
	cmd.Flags().BoolVar(&address, "url", false, "wait until TEXT is the page's address or path")
	cmd.Flags().StringVar(&limit, "up-to", "", "the `TIME` to wait, such as 5s or 2m; the default is a step's")
	cmd.MarkFlagsMutuallyExclusive("gone", "url")
	return cmd
}

func (s *shell) confirmCommand() *cobra.Command {
	var gone bool
	cmd := s.stepCommand("confirm TEXT", "Record the text by which the site says that the latest write has worked", 1, 1, func(args []string) (flow.Action, error) {
		if gone {
			return flow.Action{Step: "confirm gone " + quoted(args[0])}, nil
		}
		return flow.Action{Step: "confirm " + quoted(args[0])}, nil
	})
	cmd.Flags().BoolVar(&gone, "gone", false, "the text goes away once it has")
	return cmd
}

func (s *shell) doStepCommand() *cobra.Command {
	var pairs []string
	cmd := s.stepCommand("do STEP", `Take any step as a flow file spells it, such as 'click "Open" in the row {{number}}'`, 1, many, func(args []string) (flow.Action, error) {
		action := flow.Action{Step: strings.Join(args, " "), Params: flow.Params{}}
		for _, pair := range pairs {
			as, value, ok := strings.Cut(pair, "=")
			name, _, _ := strings.Cut(as, ":")
			if _, repeated := action.Params[name]; !ok || name == "" || repeated {
				return action, errors.New("give each parameter once, as NAME=VALUE or NAME:number=VALUE")
			}
			_, params, err := valueAs(as, value)
			if err != nil {
				return action, errors.New(strings.Replace(err.Error(), "--as", "--param", 1))
			}
			action.Params[name] = params[name]
		}
		return action, nil
	})
	cmd.Flags().StringArrayVarP(&pairs, "param", "p", nil, "a parameter that the step brings, as `NAME=VALUE` or NAME:number=VALUE")
	s.addSnapshotFlag(cmd)
	return cmd
}

// tell prints what came of an action or a decision.
func (s *shell) tell(ctx context.Context, effect flow.Effect, err error) error {
	if err != nil {
		return s.failed(err)
	}
	s.ran = true
	var page *flow.Snapshot
	if s.snap && effect.Held == nil && !effect.Pending {
		page = s.pageNow(ctx)
	}
	err = s.result(struct {
		flow.Effect
		Snapshot *flow.Snapshot `json:"snapshot,omitempty"`
	}{effect, page}, func(p *printer) {
		if effect.Step != "" {
			p.line("%s", oneLine(effect.Step))
		}
		if effect.Held == nil || !strings.HasPrefix(effect.Said, effect.Held.Reason) {
			p.line("%s", oneLine(effect.Said))
		}
		p.value(effect.Value)
		s.printHeld(p, effect.Held)
		s.printPage(p, page)
	})
	if effect.Pending {
		return cmp.Or(err, errFailed)
	}
	return needsPerson(effect.Held, err)
}
