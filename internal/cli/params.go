package cli

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rote/rote/flow"
)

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
