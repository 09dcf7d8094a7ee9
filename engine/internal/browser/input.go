package browser

import (
	"context"
	"encoding/base64"
	"errors"
	"strings"
	"time"
)

// Box is a rectangle of the viewport.
type Box struct{ X, Y, Width, Height float64 }

// Navigate loads a URL and returns once its document has replaced the old one,
// or the navigation has come to nothing.
func (p *Page) Navigate(ctx context.Context, url string) error {
	_, err := p.send(ctx, "Page.navigate", map[string]any{"url": url})
	return delivered(err)
}

// Click clicks count times at a point of the viewport.
func (p *Page) Click(ctx context.Context, x, y float64, count int) error {
	mouse := func(kind, button string, clicks int) error {
		_, err := p.send(ctx, "Input.dispatchMouseEvent", map[string]any{"type": kind, "x": x, "y": y, "button": button, "clickCount": clicks})
		return err
	}
	err := mouse("mouseMoved", "none", 0)
	for n := 1; n <= count && err == nil; n++ {
		if err = mouse("mousePressed", "left", n); err == nil {
			err = mouse("mouseReleased", "left", n)
		}
	}
	return delivered(err)
}

// InsertText replaces the selection. As on a phone, the key events around it
// name no key; pages that react to keyup need them.
func (p *Page) InsertText(ctx context.Context, text string) error {
	key := func(kind string) error {
		_, err := p.send(ctx, "Input.dispatchKeyEvent", map[string]any{"type": kind, "key": "Unidentified", "windowsVirtualKeyCode": 229})
		return err
	}
	err := key("rawKeyDown")
	if err == nil {
		_, err = p.send(ctx, "Input.insertText", map[string]any{"text": text})
	}
	if err == nil {
		err = key("keyUp")
	}
	return delivered(err)
}

// Press presses and releases a key, such as "Enter".
func (p *Page) Press(ctx context.Context, key string) error {
	_, err := p.run(ctx, func() (any, error) { return nil, p.page.Keyboard().Press(key) })
	return delivered(err)
}

// delivered treats input that made the page navigate as given, so that it is never repeated.
func delivered(err error) error {
	if errors.Is(err, ErrNavigated) {
		return nil
	}
	return err
}

// Screenshot returns the viewport as a JPEG.
func (p *Page) Screenshot(ctx context.Context) ([]byte, error) {
	capture := func() (any, error) {
		return p.send(ctx, "Page.captureScreenshot", map[string]any{"format": "jpeg", "quality": 80})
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
