package gate

import (
	"bytes"
	"compress/gzip"
	"io"
	"mime"
	"net/http"
	"regexp"
)

// MaxCopy is the size of the largest response that Verdict.Copy is given.
const MaxCopy = 8 << 20

// Older sites label their JSON text/html, so it is the other types that are listed.
var notData = regexp.MustCompile(`^(image|font|audio|video)/|css|javascript|event-stream|wasm|pdf|zip|octet-stream`)

// copier passes a body on as it comes, and hands over a copy with its last bytes.
type copier struct {
	io.ReadCloser
	res  *http.Response
	kept bytes.Buffer
	done func([]byte)
}

func copyBody(res *http.Response, done func([]byte)) {
	media, _, _ := mime.ParseMediaType(res.Header.Get("Content-Type"))
	if res.StatusCode < http.StatusMultipleChoices && res.ContentLength <= MaxCopy && !notData.MatchString(media) {
		res.Body = &copier{ReadCloser: res.Body, res: res, done: done}
	}
}

func (c *copier) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	if c.done == nil {
		return n, err
	}
	c.kept.Write(p[:n])
	if whole := err == io.EOF || int64(c.kept.Len()) == c.res.ContentLength; whole || c.kept.Len() > MaxCopy {
		if body, ok := c.plain(); ok && whole {
			c.done(body)
		}
		c.done, c.kept = nil, bytes.Buffer{}
	}
	return n, err
}

func (c *copier) plain() ([]byte, bool) {
	if c.res.Header.Get("Content-Encoding") != "gzip" {
		return c.kept.Bytes(), true
	}
	unzipped, err := gzip.NewReader(&c.kept)
	if err != nil {
		return nil, false
	}
	body, err := io.ReadAll(io.LimitReader(unzipped, MaxCopy+1))
	return body, err == nil && len(body) <= MaxCopy
}
