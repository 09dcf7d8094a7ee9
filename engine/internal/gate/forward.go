package gate

import (
	"bytes"
	"context"
	"errors"
	"io"
	"mime"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/rote/rote/engine/internal/browser"
)

const keptBytes = 64 << 10

// IdempotencyHeader lets a site that knows it recognise a write that comes again.
const IdempotencyHeader = "Idempotency-Key"

// errTimedOut stands in for a 408, after which Chromium would send the request again.
var errTimedOut = errors.New("the site answered 408 Request Timeout")

// forward sends a request on and streams the response back. Any failure is a
// 502: Chromium repeats a POST by itself when a connection just dies.
func (g *Gate) forward(w http.ResponseWriter, r *http.Request, body []byte, verdict Verdict) {
	g.count(r.URL, 1)
	defer g.count(r.URL, -1)
	once := verdict.Commit != nil || r.Method != http.MethodGet && r.Method != http.MethodHead
	done := func(a Answer) {
		if verdict.Done != nil {
			verdict.Done(a)
		}
	}
	fail := func(w http.ResponseWriter, _ *http.Request, err error) {
		done(Answer{Err: err})
		refuse(w, http.StatusBadGateway, err.Error())
	}
	transport := g.reads
	if once {
		// The site's answer to a write is wanted even if the page stops waiting for it.
		r = r.WithContext(g.ctx)
		conn, err := g.connectFor(r.URL, g.cfg.Dialer.plain, verdict.Commit)
		if err != nil {
			fail(w, r, err)
			return
		}
		defer func() { _ = conn.Close() }()
		transport = singleUse(conn)
	}
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	if verdict.Keep {
		r.Header.Del("Accept-Encoding")
	} else if verdict.Copy != nil && r.Header.Get("Range") == "" {
		r.Header.Set("Accept-Encoding", "gzip")
	}
	if verdict.IdempotencyKey != "" && r.Header.Get(IdempotencyHeader) == "" {
		r.Header.Set(IdempotencyHeader, verdict.IdempotencyKey)
	}
	proxy := httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1, ErrorLog: quiet, ErrorHandler: fail,
		Rewrite: func(pr *httputil.ProxyRequest) {
			pr.Out.URL.RawQuery = pr.In.URL.RawQuery // or one that holds a semicolon is re-encoded
			if g.cfg.Prepare != nil {
				g.cfg.Prepare(pr.Out)
			}
			g.cfg.Dialer.forProxy(pr.Out)
		},
		ModifyResponse: func(res *http.Response) error {
			if once && res.StatusCode == http.StatusRequestTimeout {
				return errTimedOut
			}
			if res.StatusCode == http.StatusProxyAuthRequired {
				return errors.New("the upstream proxy did not accept the user name and password")
			}
			if g.cfg.Inspect != nil {
				g.cfg.Inspect(res)
			}
			res.Header.Del(browser.GateHeader)
			res.Header.Del("Alt-Svc")
			if verdict.Attach {
				attach(res)
			}
			answer := Answer{Status: res.StatusCode, Location: res.Header.Get("Location")}
			if verdict.Keep {
				answer.Body, _ = io.ReadAll(io.LimitReader(res.Body, keptBytes)) // a read error recurs below
				res.Body = struct {
					io.Reader
					io.Closer
				}{io.MultiReader(bytes.NewReader(answer.Body), res.Body), res.Body}
			}
			if verdict.Copy != nil {
				copyBody(res, verdict.Copy)
			}
			done(answer)
			return nil
		},
	}
	proxy.ServeHTTP(w, r)
}

func attach(res *http.Response) {
	media, _, _ := mime.ParseMediaType(res.Header.Get("Content-Type"))
	if res.StatusCode != http.StatusOK || media == "" || strings.Contains(media, "html") {
		return
	}
	disposition := "attachment"
	if _, name, named := strings.Cut(res.Header.Get("Content-Disposition"), ";"); named {
		disposition += ";" + name
	}
	res.Header.Set("Content-Disposition", disposition)
}

// connectFor opens a new connection to u's host. Connecting comes before
// commit, so that a site that is down leaves no write in doubt.
func (g *Gate) connectFor(u *url.URL, plain func(context.Context, string) (net.Conn, error), commit func() error) (conn net.Conn, err error) {
	if u.Scheme == "https" {
		conn, err = g.cfg.Dialer.secure(g.ctx, hostPort(u))
	} else {
		conn, err = plain(g.ctx, hostPort(u))
	}
	if err != nil || commit == nil {
		return conn, err
	}
	if err := commit(); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return &committed{Conn: conn, last: time.Now()}, nil
}

// stallLimit is well within a worker's lease. A process that was frozen for longer
// after its commit must not send a write that others have taken for lost.
const stallLimit = 5 * time.Second

var errStalled = errors.New("the worker stalled between journaling the write and sending it")

// committed is a connection for a write that is in the journal.
type committed struct {
	net.Conn
	last time.Time
}

func (c *committed) Write(p []byte) (int, error) {
	if time.Since(c.last) > stallLimit {
		return 0, errStalled
	}
	defer func() { c.last = time.Now() }()
	return c.Conn.Write(p)
}

// singleUse returns a transport that has this one connection and can get no
// other, so that none of Go's own retries can send a request twice.
func singleUse(conn net.Conn) *http.Transport {
	var once sync.Once
	dial := func(context.Context, string, string) (c net.Conn, err error) {
		err = errors.New("the connection was lost")
		once.Do(func() { c, err = conn, nil })
		return c, err
	}
	return &http.Transport{DialContext: dial, DialTLSContext: dial, DisableKeepAlives: true, DisableCompression: true}
}
