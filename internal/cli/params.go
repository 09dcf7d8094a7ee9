package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rote/rote/flow"
)

// parseParams reads NAME=VALUE pairs. A name that is repeated gives a list, which the server refuses for any other type.
func parseParams(pairs []string) (params flow.Params, repeated bool, err error) {
	params = flow.Params{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, false, fmt.Errorf("--param %q: give each parameter as NAME=VALUE", pair)
		}
		switch earlier := params[name].(type) {
		case string:
			params[name], repeated = []string{earlier, value}, true
		case []string:
			params[name] = append(earlier, value)
		default:
			params[name] = value
		}
	}
	return params, repeated, nil
}

// attachFiles replaces @PATH with the file, for the parameters that are files. For any other, it is text.
func (c *cli) attachFiles(ctx context.Context, name string, params flow.Params) error {
	var files []string
	for param, value := range params {
		text, _ := value.(string)
		path, isPath := strings.CutPrefix(text, "@")
		if isPath && files == nil {
			saved, err := c.api.Flow(ctx, name)
			if err != nil {
				return err
			}
			f, err := flow.Parse([]byte(saved.Source))
			if err != nil {
				return err
			}
			files = f.FileParams()
		}
		if isPath && slices.Contains(files, param) {
			content, err := c.readFile(path, flow.MaxUploadBytes)
			if err != nil {
				return err
			}
			params[param] = flow.Upload{Name: filepath.Base(path), Content: content}
		}
	}
	return nil
}
