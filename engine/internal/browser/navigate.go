package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Navigate loads a URL and returns once its document has replaced the old one,
// or the navigation has come to nothing.
func (t *tab) Navigate(ctx context.Context, url string) error {
	_, err := t.send(ctx, "Page.navigate", map[string]any{"url": url})
	return delivered(err)
}

// ErrNoHistory means that the tab has no page to go back or forward to.
var ErrNoHistory = errors.New("the tab has no such page in its history")

// Travel goes back or forward by a number of pages. With 0 it reloads.
func (t *tab) Travel(ctx context.Context, by int) error {
	method, params := "Page.reload", map[string]any{}
	if by != 0 {
		history, err := t.send(ctx, "Page.getNavigationHistory", nil)
		if err != nil {
			return err
		}
		entries, i := list(history, "entries"), int(get[float64](history, "currentIndex"))+by
		if i < 0 || i >= len(entries) || !strings.HasPrefix(get[string](entries[i], "url"), "http") {
			return ErrNoHistory
		}
		method, params["entryId"] = "Page.navigateToHistoryEntry", get[float64](entries[i], "id")
	}
	t.expectLeaving(t.mainFrame) // neither call waits for the navigation
	_, err := t.send(ctx, method, params)
	return delivered(err)
}

// RunScript runs the body of an async function in the page's own world, and returns its result as JSON, or nil for none.
func (t *tab) RunScript(ctx context.Context, body string, values map[string]any) (json.RawMessage, error) {
	encoded, err := json.Marshal(values)
	if err != nil {
		return nil, err
	}
	reply, err := t.send(ctx, "Runtime.evaluate", map[string]any{
		"expression": fmt.Sprintf("(async (values) => {\n%s\n})(%s).then(JSON.stringify)", body, encoded), "returnByValue": true, "awaitPromise": true,
	})
	if err != nil {
		return nil, delivered(err)
	}
	if result := get[string](reply, "result", "value"); result != "" {
		return json.RawMessage(result), thrown(reply)
	}
	return nil, thrown(reply)
}
