// Package har writes the record of a run's requests as an HTTP Archive, version 1.2. It does no I/O.
package har

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/rote/rote/flow"
)

type object = map[string]any

// Encode returns the archive. What the record does not have is empty, or -1 as the format asks.
func Encode(run flow.Run, t flow.Traffic) ([]byte, error) {
	entries := []object{}
	for _, e := range t.Requests {
		entries = append(entries, entry(e))
	}
	comment := fmt.Sprintf("Run %s of %s. Bodies, cookies, the values of queries and most headers are not recorded.", run.ID, run.Flow)
	if t.Dropped > 0 {
		comment += fmt.Sprintf(" The record was full, and lacks %d later requests.", t.Dropped)
	}
	data, err := json.MarshalIndent(object{"log": object{
		"version": "1.2", "creator": object{"name": "Rote", "version": "1"}, "comment": comment, "entries": entries, "_dropped": t.Dropped,
	}}, "", "  ")
	return append(data, '\n'), err
}

func entry(e flow.Exchange) object {
	query := []object{}
	if _, raw, ok := strings.Cut(e.URL, "?"); ok {
		for pair := range strings.SplitSeq(raw, "&") {
			name, value, _ := strings.Cut(pair, "=")
			query = append(query, object{"name": name, "value": value})
		}
	}
	request := object{
		"method": e.Method, "url": e.URL, "httpVersion": "HTTP/1.1", "cookies": []object{}, "headers": headers("Content-Type", e.SentType),
		"queryString": query, "headersSize": -1, "bodySize": e.Sent,
	}
	if e.Sent > 0 {
		request["postData"] = object{"mimeType": e.SentType, "text": "", "comment": "Not recorded."}
	}
	wait, receive := milliseconds(e.Wait), milliseconds(e.Receive)
	return object{
		"startedDateTime": e.Start.UTC().Format("2006-01-02T15:04:05.000Z"), "time": wait + receive, "request": request, "cache": object{},
		"response": object{
			"status": e.Status, "statusText": http.StatusText(e.Status), "httpVersion": "HTTP/1.1", "cookies": []object{},
			"headers": headers("Content-Type", e.ReceivedType, "Location", e.Location), "content": object{"size": e.Received, "mimeType": e.ReceivedType},
			"redirectURL": e.Location, "headersSize": -1, "bodySize": e.Received,
		},
		"timings": object{"send": 0, "wait": wait, "receive": receive}, "_verdict": e.Verdict,
	}
}

func milliseconds(d time.Duration) int64 { return d.Round(time.Millisecond).Milliseconds() }

func headers(pairs ...string) []object {
	all := []object{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			all = append(all, object{"name": pairs[i], "value": pairs[i+1]})
		}
	}
	return all
}
