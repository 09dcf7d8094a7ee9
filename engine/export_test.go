package engine

import "time"

// WithStepTimeout returns an engine that shares e's browser.
func (e *Engine) WithStepTimeout(d time.Duration) *Engine {
	other := *e
	other.opts.StepTimeout = d
	return &other
}
