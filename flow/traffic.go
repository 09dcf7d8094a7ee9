package flow

import "time"

// Traffic is the record of a run's requests. It has no bodies, no values of a query, and no headers but those below.
type Traffic struct {
	Requests []Exchange `json:"requests"`
	// Dropped counts the requests that came after the record was full.
	Dropped int `json:"dropped"`
}

// Exchange is one request, or WebSocket message, and what became of it.
type Exchange struct {
	Start  time.Time `json:"start"`
	Method string    `json:"method"`
	URL    string    `json:"url"`
	// Verdict is the gate's: "passed", "released" for a write that was journaled and sent, "held" or "blocked".
	Verdict string `json:"verdict"`
	// Status is the site's, and 0 if it gave none.
	Status int `json:"status"`
	// Wait is the time until the answer began, and Receive the time from then until it ended.
	Wait    time.Duration `json:"wait"`
	Receive time.Duration `json:"receive"`
	// Sent and Received are the sizes of the bodies on the wire, and the types their media types.
	Sent         int64  `json:"sent"`
	Received     int64  `json:"received"`
	SentType     string `json:"sent_type"`
	ReceivedType string `json:"received_type"`
	Location     string `json:"location"`
}
