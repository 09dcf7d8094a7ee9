// Package model turns a provider's adapter into a flow.Model that retries, keeps to its budget and accounts for each call.
package model

import (
	"context"

	"github.com/rote/rote/flow"
)

// Meter is the account of one piece of work. It must be safe for concurrent use.
type Meter interface {
	// Allow is asked before each call, retries included. Its error is returned as it is.
	Allow(ctx context.Context) error
	// Record is told of each call that was made, whether or not it failed.
	Record(ctx context.Context, call flow.ModelCall)
}

// Source gives a model whose calls go on a meter.
type Source interface {
	For(meter Meter) flow.Model
}

// Tiers are the models that a server has. Fast is nil if it has none, and Strong if it has one.
type Tiers struct{ Fast, Strong Source }
