package browser

import (
	"context"
	"encoding/base64"
	"strings"
	"time"
)

// Screenshot returns the viewport as a JPEG.
func (t *tab) Screenshot(ctx context.Context) ([]byte, error) {
	capture := func() (any, error) {
		return t.send(ctx, "Page.captureScreenshot", map[string]any{"format": "jpeg", "quality": 80})
	}
	reply, err := capture()
	// Chromium has nothing to capture until a new document has drawn its first frame.
	for tries := 0; err != nil && strings.Contains(err.Error(), "Unable to capture") && tries < 10; tries++ {
		time.Sleep(50 * time.Millisecond)
		reply, err = capture()
	}
	if err != nil {
		return nil, err
	}
	return base64.StdEncoding.DecodeString(get[string](reply, "data"))
}

// PDF returns the page as it would be printed.
func (t *tab) PDF(ctx context.Context) ([]byte, error) {
	reply, err := t.send(ctx, "Page.printToPDF", map[string]any{"printBackground": true, "preferCSSPageSize": true})
	if err != nil {
		return nil, err
	}
	return base64.StdEncoding.DecodeString(get[string](reply, "data"))
}
