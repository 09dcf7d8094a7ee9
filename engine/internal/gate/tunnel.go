package gate

import (
	"bufio"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"strings"
)

// tunnel is the inside of a CONNECT, decrypted if it was TLS.
type tunnel struct {
	net.Conn
	scheme, host string
}

type tunnelKey struct{}

func withTunnel(ctx context.Context, conn net.Conn) context.Context {
	if t, ok := conn.(*tunnel); ok {
		return context.WithValue(ctx, tunnelKey{}, t)
	}
	return ctx
}

// connect ends a tunnel here and serves its contents as requests, so that no
// byte reaches a site unjudged. Plain ws:// also arrives this way.
func (g *Gate) connect(w http.ResponseWriter, r *http.Request) {
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	context.AfterFunc(g.ctx, func() { _ = conn.Close() })
	_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n") // a failure shows in the read
	first, err := buffered.Peek(1)
	if err != nil {
		_ = conn.Close()
		return
	}
	t := &tunnel{Conn: peeked{conn, buffered.Reader}, scheme: "http", host: strings.TrimSuffix(r.Host, ":80")}
	const tlsHandshake = 0x16
	if first[0] == tlsHandshake {
		t.scheme, t.host = "https", strings.TrimSuffix(r.Host, ":443")
		t.Conn = tls.Server(t.Conn, &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			return g.cfg.Authority.certificate(r.URL.Hostname())
		}})
	}
	select {
	case g.tunnels.conns <- t:
	case <-g.ctx.Done():
	}
}

type peeked struct {
	net.Conn
	reader *bufio.Reader
}

func (p peeked) Read(b []byte) (int, error) { return p.reader.Read(b) }

// tunnelListener hands tunnels to the gate's server.
type tunnelListener struct {
	ctx   context.Context
	addr  net.Addr
	conns chan net.Conn
}

func (l *tunnelListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (l *tunnelListener) Close() error   { return nil }
func (l *tunnelListener) Addr() net.Addr { return l.addr }
