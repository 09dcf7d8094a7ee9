package model

import (
	"context"
	"regexp"

	"github.com/rote/rote/flow"
)

// Adapter speaks one provider's format. It must be safe for concurrent use.
type Adapter interface {
	// Send makes one request, and never a second.
	Send(ctx context.Context, request Request) (Reply, error)
	// Options lists what its requests can do without, besides the schema, in the order in which to blame them.
	Options() []Option
}

// Option is a part of a request that some servers reject.
type Option struct {
	Name string
	// Rejected matches the complaint of such a server.
	Rejected *regexp.Regexp
}

// Request is a prompt as it is to be sent. Its MaxTokens includes room for reasoning.
type Request struct {
	flow.Prompt
	// Without has the names of the options to leave out.
	Without map[string]bool
}

// Reply is what a model said, and why it stopped.
type Reply struct {
	Text string
	End  End
	// Why is the provider's reason for a refusal.
	Why   string
	Usage Usage
}

// End says why a model stopped.
type End int

// The ends of a reply.
const (
	Finished End = iota
	Truncated
	Refused
	ContextFull
)

// Usage is in tokens. Input includes CacheRead and CacheWrite, and Output includes reasoning.
type Usage struct{ Input, CacheRead, CacheWrite, Output int64 }

func (u Usage) at(price *Price) flow.ModelUsage {
	used := flow.ModelUsage{InputTokens: u.Input, CachedTokens: u.CacheRead, OutputTokens: u.Output}
	if price != nil {
		fresh := max(u.Input-u.CacheRead-u.CacheWrite, 0)
		used.Cost = new((float64(fresh)*price.Input + float64(u.CacheRead)*price.CacheRead +
			float64(u.CacheWrite)*price.CacheWrite + float64(u.Output)*price.Output) / 1e6)
	}
	return used
}

// CredentialsError says that a request was not sent, because there were no credentials to sign it with.
type CredentialsError struct{ Cause string }

func (e *CredentialsError) Error() string { return e.Cause }
