package browser

import (
	"context"
	"encoding/base64"
	"errors"
)

// MaxBody is the size of the largest response that Body can read.
const MaxBody = 32 << 20

const maxFetched = 2000

func buffers(keep bool) map[string]any {
	if keep {
		return map[string]any{"maxTotalBufferSize": 4 * MaxBody, "maxResourceBufferSize": MaxBody, "maxPostDataSize": 64 << 10}
	}
	return map[string]any{"maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 1}
}

// Fetched returns the requests for data that the document on show has made, oldest first. Unlike the gate, it knows those that a cache answered.
func (n *Network) Fetched() (all []Exchange) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, e := range n.fetched {
		all = append(all, *e)
	}
	return all
}

// ErrNoBody means that the browser does not have a response: it is too large, or has not all come.
var ErrNoBody = errors.New("the browser does not have the response")

// Body returns the response to one of the requests that Fetched lists.
func (t *tab) Body(ctx context.Context, e Exchange) ([]byte, error) {
	reply, err := t.send(ctx, "Network.getResponseBody", map[string]any{"requestId": e.id})
	if err != nil && ctx.Err() == nil && !errors.Is(err, ErrGone) {
		return nil, ErrNoBody
	}
	if get[bool](reply, "base64Encoded") {
		return base64.StdEncoding.DecodeString(get[string](reply, "body"))
	}
	return []byte(get[string](reply, "body")), err
}
