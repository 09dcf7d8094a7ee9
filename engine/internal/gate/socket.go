package gate

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/gobwas/ws"

	"github.com/rote/rote/internal/recipe"
)

// socket relays a WebSocket. What the site sends flows freely; each message
// of the page's is judged as a request of its own.
func (g *Gate) socket(w http.ResponseWriter, r *http.Request, verdict Verdict) {
	if verdict.Commit != nil {
		// It would leave without the journal.
		verdict.Done(Answer{Err: errors.New("the opening of a socket cannot be a write")})
		refuse(w, http.StatusBadRequest, Blocked)
		return
	}
	site, err := g.connectFor(r.URL, g.cfg.Dialer.stream, nil)
	if err != nil {
		refuse(w, http.StatusBadGateway, err.Error())
		return
	}
	page, fromPage, err := http.NewResponseController(w).Hijack()
	if err != nil {
		_ = site.Close()
		return
	}
	ctx, end := context.WithCancel(g.ctx)
	defer end()
	context.AfterFunc(ctx, func() { _, _ = site.Close(), page.Close() })

	r.Header.Del("Sec-WebSocket-Extensions") // a compressed message could not be read
	r.Header.Del("Proxy-Connection")
	r.Header.Del("Proxy-Authorization")
	if g.cfg.Prepare != nil {
		g.cfg.Prepare(r)
	}
	if r.Write(site) != nil {
		return
	}
	go func() {
		defer end()
		_, _ = io.Copy(page, site)
	}()
	_ = g.relay(ctx, r, fromPage.Reader, site) // any error ends the socket, which the page sees
}

func (g *Gate) relay(ctx context.Context, handshake *http.Request, page *bufio.Reader, site io.Writer) error {
	var frames bytes.Buffer
	var message []byte
	for {
		header, err := ws.ReadHeader(page)
		if err != nil {
			return err
		}
		if header.Length > int64(MaxBody-len(message)) {
			return errors.New("the message is too large to be checked")
		}
		frame := ws.Frame{Header: header, Payload: make([]byte, header.Length)}
		if _, err := io.ReadFull(page, frame.Payload); err != nil {
			return err
		}
		if header.OpCode.IsControl() {
			if err := ws.WriteFrame(site, frame); err != nil {
				return err
			}
			continue
		}
		_ = ws.WriteFrame(&frames, frame) // a buffer takes everything
		message = append(message, ws.UnmaskFrameInPlace(frame).Payload...)
		if !header.Fin {
			continue
		}
		verdict, _ := g.judge(&Request{Method: recipe.Socket, URL: handshake.URL, Header: http.Header{}, Body: message, Withdrawn: ctx.Done()})
		if verdict.Action == Pass {
			sendMessage(site, frames.Bytes(), verdict)
		}
		frames.Reset()
		message = nil
	}
}

// sendMessage reports a message that was written as accepted: a socket has no answers.
func sendMessage(site io.Writer, frames []byte, verdict Verdict) {
	var answer Answer
	if verdict.Commit != nil {
		answer.Err = verdict.Commit()
	}
	if answer.Err == nil {
		if _, answer.Err = site.Write(frames); answer.Err == nil {
			answer.Status = http.StatusAccepted
		}
	}
	if verdict.Done != nil {
		verdict.Done(answer)
	}
}
