package engine

import (
	"slices"
	"sync"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/engine/internal/gate"
)

// maxSpares bounds the pages that wait for a run. Each keeps a process of the browser's.
const maxSpares = 2

// spares are pages made in advance, each in a context of its own that has loaded nothing and will serve one pass.
type spares struct {
	pool *browser.Pool
	// busy counts the goroutines that make or close one.
	busy sync.WaitGroup

	mu      sync.Mutex
	waiting []*spare
}

type spare struct {
	setup browser.Setup
	// made is closed once the page is there, with the port that is its proxy. Page is nil if that failed.
	made chan struct{}
	port gate.Port
	page *browser.Page
}

// prepare has a page made, unless one with that setup waits already.
func (s *spares) prepare(setup browser.Setup) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = slices.DeleteFunc(s.waiting, func(one *spare) bool {
		outdated := one.outdated()
		if outdated {
			s.busy.Go(one.close)
		}
		return outdated
	})
	if s.index(setup) >= 0 {
		return
	}
	if len(s.waiting) == maxSpares {
		s.busy.Go(s.waiting[0].close)
		s.waiting = s.waiting[1:]
	}
	next := &spare{setup: setup, made: make(chan struct{})}
	s.waiting = append(s.waiting, next)
	s.busy.Go(func() {
		defer close(next.made)
		// A run that finds no page makes its own, and reports what is wrong.
		var err error
		if next.port, err = gate.Listen(); err != nil {
			return
		}
		if next.page, err = s.pool.Open(browser.Options{Setup: setup, Proxy: next.port.URL()}); err != nil {
			next.port.Close()
		}
	})
}

func (s *spares) index(setup browser.Setup) int {
	return slices.IndexFunc(s.waiting, func(one *spare) bool { return one.setup == setup })
}

// take returns a port for a gate, and if there is one, a page behind it that has been given the state.
func (s *spares) take(setup browser.Setup, state browser.State) (gate.Port, *browser.Page, error) {
	var taken *spare
	s.mu.Lock()
	// A context can be given local storage only as it is made.
	if i := s.index(setup); i >= 0 && len(state.Origins) == 0 {
		taken = s.waiting[i]
		s.waiting = slices.Delete(s.waiting, i, i+1)
	}
	s.mu.Unlock()
	if taken != nil {
		if <-taken.made; taken.page != nil && taken.page.Wake(state.Cookies) == nil {
			return taken.port, taken.page, nil
		}
		taken.close()
	}
	port, err := gate.Listen()
	return port, nil, err
}

// outdated reports whether it has failed, or would keep an old browser from ending.
func (s *spare) outdated() bool {
	select {
	case <-s.made:
		return s.page == nil || s.page.Outdated()
	default:
		return false
	}
}

func (s *spare) close() {
	if <-s.made; s.page != nil {
		s.page.Close()
		s.port.Close()
	}
}

// close must follow the end of the last pass.
func (s *spares) close() {
	for _, one := range s.waiting {
		one.close()
	}
	s.busy.Wait()
}
