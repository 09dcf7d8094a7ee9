package chrome

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

const maxMessageBytes = 64 << 20

// direct goes through no proxy and follows no redirect: the cookies of a whole profile come back this way.
var direct = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// connection speaks the DevTools protocol, one call at a time.
type connection struct {
	socket *websocket.Conn
	lastID int
}

func connect(ctx context.Context, address string) (*connection, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return nil, errors.New("that is not an address such as http://127.0.0.1:9222")
	}
	if u.Scheme == "http" || u.Scheme == "https" {
		if u.Path, err = socketPath(ctx, u); err != nil {
			return nil, err
		}
	}
	socket, _, err := websocket.Dial(ctx, u.String(), &websocket.DialOptions{HTTPClient: direct}) //nolint:bodyclose // Dial does
	if err != nil {
		return nil, fmt.Errorf("no Chrome accepts a connection there: %w", err)
	}
	socket.SetReadLimit(maxMessageBytes)
	return &connection{socket: socket}, nil
}

// socketPath asks where the browser's socket is. Only the path is taken, since a tunnel changes the host.
func socketPath(ctx context.Context, u *url.URL) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.JoinPath("json/version").String(), nil)
	if err != nil {
		return "", err
	}
	res, err := direct.Do(req)
	if err != nil {
		return "", errors.New("nothing answers there. Start Chrome with --remote-debugging-port and a --user-data-dir of its own")
	}
	defer func() { _ = res.Body.Close() }()
	var version struct {
		Socket string `json:"webSocketDebuggerUrl"`
	}
	_ = json.NewDecoder(io.LimitReader(res.Body, 1<<20)).Decode(&version) // anything else leaves it empty
	socket, err := url.Parse(version.Socket)
	if err != nil || socket.Path == "" {
		return "", fmt.Errorf("what answers there (%d) is not Chrome's debugging port", res.StatusCode)
	}
	return socket.Path, nil
}

// call sends a command, to the browser or to a session with a tab, and reads its result.
func (c *connection) call(ctx context.Context, session, method string, params map[string]any, result any) error {
	c.lastID++
	command := struct {
		ID      int            `json:"id"`
		Session string         `json:"sessionId,omitempty"`
		Method  string         `json:"method"`
		Params  map[string]any `json:"params,omitempty"`
	}{c.lastID, session, method, params}
	if err := wsjson.Write(ctx, c.socket, command); err != nil {
		return err
	}
	for {
		var answer struct {
			ID     int
			Result json.RawMessage
			Error  *struct{ Message string }
		}
		switch err := wsjson.Read(ctx, c.socket, &answer); {
		case err != nil:
			return err
		case answer.ID != c.lastID:
		case answer.Error != nil:
			return fmt.Errorf("%s: %s", method, answer.Error.Message)
		default:
			return json.Unmarshal(answer.Result, result)
		}
	}
}
