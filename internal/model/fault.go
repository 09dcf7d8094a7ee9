package model

import (
	"crypto/tls"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
)

// kind is the cause of a failed call, as the meter records it.
type kind string

const (
	wrongKey      kind = "wrong_key"
	forbidden     kind = "forbidden"
	noCredentials kind = "no_credentials"
	unknownModel  kind = "unknown_model"
	rateLimit     kind = "rate_limit"
	quota         kind = "quota"
	overloaded    kind = "overloaded"
	unreachable   kind = "unreachable"
	untrusted     kind = "untrusted"
	timeout       kind = "timeout"
	tooLong       kind = "too_long"
	noPictures    kind = "no_pictures"
	empty         kind = "empty"
	truncated     kind = "truncated"
	refused       kind = "refused"
	notAPI        kind = "not_an_api"
	garbled       kind = "garbled"
	rejected      kind = "rejected"
	cancelled     kind = "cancelled"
)

// retries says how often each kind is tried again. Those that are listed may pass, but for a reply that outgrew all its room.
var retries = map[kind]int{rateLimit: 4, overloaded: 4, unreachable: 2, garbled: 2, empty: 2, truncated: 2, timeout: 1}

type fault struct {
	kind kind
	// status is 0 if there was no error response.
	status int
	// said is in the provider's or the network's words.
	said string
	// wait is how long the provider asked to be left alone.
	wait time.Duration
	// early says that a reply was cut off long before its room ran out, which is how llama.cpp reports a full context.
	early bool
}

// Statuses say little: a wrong key is a 400 at Google, and a picture for a text model a 500 at llama.cpp.
var (
	saysWrongKey = regexp.MustCompile(`API_KEY_INVALID|invalid_api_key|authentication_error`)
	saysQuota    = regexp.MustCompile(`insufficient_quota|billing_error|billing_hard_limit|spend_limit_reached|credit balance|API usage limits|"quotaId": ?"[^"]*PerDay|limit: 0\b`)
	saysTooLong  = regexp.MustCompile(`(?i)context[ _](length|size|window|limit)|(prompt|input) is too long|input token count|maximum model length|request too large`)
	saysPictures = regexp.MustCompile(`(?i)image[_ ](url|input)|images?\b.*support|support.*(image|vision)|multi-?modal`)
	saysNoModel  = regexp.MustCompile(`(?i)model.{0,40}(not found|does not exist)|(invalid|unknown|not a valid) model|unexpected model name`)
)

// faultOf returns nil for a whole reply.
func faultOf(reply Reply, err error, request Request, name string) *fault {
	if r, ok := errors.AsType[*rejection](err); ok {
		return &fault{kind: r.kind(request, name), status: r.status, said: r.said, wait: r.wait(time.Now())}
	} else if c, ok := errors.AsType[*CredentialsError](err); ok {
		return &fault{kind: noCredentials, said: c.Cause}
	} else if c, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &fault{kind: untrusted, said: c.Err.Error()}
	} else if u, ok := errors.AsType[*url.Error](err); ok {
		return &fault{kind: unreachable, said: u.Err.Error()}
	}
	switch {
	case err != nil:
		return &fault{kind: garbled, said: err.Error()}
	case reply.End == Refused:
		return &fault{kind: refused, said: reply.Why}
	case reply.End == ContextFull:
		return &fault{kind: tooLong}
	case reply.End == Truncated:
		return &fault{kind: truncated, early: reply.Usage.Output > 0 && reply.Usage.Output < int64(request.MaxTokens/4)}
	case strings.TrimSpace(reply.Text) == "":
		return &fault{kind: empty}
	}
	return nil
}

func (r *rejection) kind(request Request, name string) kind {
	said := r.said
	if len(name) > 3 {
		said = strings.ReplaceAll(said, name, "") // a name may hold any word, such as "vision"
	}
	switch {
	case r.status == http.StatusUnauthorized || r.isJSON && saysWrongKey.MatchString(r.body):
		return wrongKey
	case r.status == http.StatusPaymentRequired || r.isJSON && saysQuota.MatchString(r.body):
		return quota
	case r.status == http.StatusRequestEntityTooLarge || saysTooLong.MatchString(said):
		return tooLong
	case r.status == http.StatusTooManyRequests:
		return rateLimit
	case request.Picture != nil && saysPictures.MatchString(said):
		return noPictures
	case r.status >= 500 && r.status != http.StatusNotImplemented, r.status == http.StatusRequestTimeout, r.status == http.StatusConflict:
		return overloaded
	case r.status == http.StatusOK && (r.said != "" || r.body == "" || strings.HasPrefix(r.body, "{")):
		return garbled
	case !r.isJSON || r.status < 400:
		return notAPI
	case r.status == http.StatusNotFound || saysNoModel.MatchString(said):
		return unknownModel
	case r.status == http.StatusForbidden:
		return forbidden
	}
	return rejected
}
