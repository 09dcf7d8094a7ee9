package model

import (
	"context"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strconv"
	"time"
)

// maxWait is the longest that a run is kept waiting, with its browser open, between two calls.
const maxWait = time.Minute

// retryInfo is where Google says how long to wait.
var retryInfo = regexp.MustCompile(`"retryDelay":\s*"([\d.]+)s"`)

// wait returns 0 if the response names no time.
func (r *rejection) wait(now time.Time) time.Duration {
	after := r.header.Get("Retry-After")
	if d := span(r.header.Get("Retry-After-Ms"), time.Millisecond); d > 0 {
		return d
	} else if d := span(after, time.Second); d > 0 {
		return d
	} else if at, err := http.ParseTime(after); err == nil {
		if theirs, err := http.ParseTime(r.header.Get("Date")); err == nil {
			now = theirs // the two clocks may differ
		}
		return max(at.Sub(now), 0)
	} else if m := retryInfo.FindStringSubmatch(r.body); m != nil {
		return span(m[1], time.Second)
	}
	return 0
}

func span(number string, unit time.Duration) time.Duration {
	if n, err := strconv.ParseFloat(number, 64); err == nil && n > 0 {
		return time.Duration(min(n, 1e9) * float64(unit))
	}
	return 0
}

// backoff is the pause before the nth retry. Its jitter keeps runs that failed together from returning together.
func backoff(n int, asked time.Duration) time.Duration {
	if asked > 0 {
		return asked + rand.N(250*time.Millisecond)
	}
	half := 500 * time.Millisecond << (n - 1)
	return half + rand.N(half)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
