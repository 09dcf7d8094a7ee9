package gate

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"

	"github.com/rote/rote/engine/internal/browser"
)

const keptBytes = 64 << 10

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
		conn, err := g.connectFor(r.URL, verdict.Commit)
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
	}
	proxy := httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1, ErrorLog: quiet, ErrorHandler: fail,
		// The proxy would otherwise re-encode a query that holds a semicolon.
		Rewrite: func(pr *httputil.ProxyRequest) { pr.Out.URL.RawQuery = pr.In.URL.RawQuery },
		ModifyResponse: func(res *http.Response) error {
			if once && res.StatusCode == http.StatusRequestTimeout {
				return errTimedOut
			}
			res.Header.Del(browser.GateHeader)
			res.Header.Del("Alt-Svc")
			answer := Answer{Status: res.StatusCode, Location: res.Header.Get("Location")}
			if verdict.Keep {
				answer.Body, _ = io.ReadAll(io.LimitReader(res.Body, keptBytes)) // a read error recurs below
				res.Body = struct {
					io.Reader
					io.Closer
				}{io.MultiReader(bytes.NewReader(answer.Body), res.Body), res.Body}
			}
			done(answer)
			return nil
		},
	}
	proxy.ServeHTTP(w, r)
}

// connectFor opens a new connection to u's host. Connecting comes before
// commit, so that a site that is down leaves no write in doubt.
func (g *Gate) connectFor(u *url.URL, commit func() error) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(g.ctx, connectTimeout)
	defer cancel()
	conn, err := g.cfg.Dialer.DialContext(ctx, "tcp", hostPort(u))
	if err != nil {
		return nil, err
	}
	if u.Scheme == "https" {
		secure := tls.Client(conn, &tls.Config{RootCAs: g.cfg.Roots, ServerName: u.Hostname()})
		conn, err = secure, secure.HandshakeContext(ctx)
	}
	if err == nil && commit != nil {
		err = commit()
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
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
