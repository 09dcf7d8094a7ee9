package policy

import (
	"slices"

	"github.com/rote/rote/internal/recipe"
)

// Mishap returns, once, why a live pass could not send a write that an approver had released, or had to block one undecided.
func (p *Policy) Mishap() (err error) {
	p.locked(func() { err, p.mishap = p.mishap, nil })
	return err
}

// PermitRead lets the requests of a stray's rule pass from now on, unless that would cover a write which has been sent.
func (p *Policy) PermitRead(rule recipe.Rule) (permitted bool) {
	p.locked(func() {
		if permitted = !p.coversRelease(rule); permitted {
			p.decided.Reads = append(p.decided.Reads, rule)
			p.strays = slices.DeleteFunc(p.strays, func(s Stray) bool { return s.Rule == rule })
		}
	})
	return permitted
}

// ResumeSigningIn is SetSigningIn for a sign-in that may have begun.
func (p *Policy) ResumeSigningIn() { p.locked(func() { p.signIn.active = true }) }

// BeginByHand has a live pass ask about every unsafe request to its origins, since a person's input opens no step's window.
func (p *Policy) BeginByHand() { p.locked(func() { p.byHand = true }) }

// EndByHand ends that, and drops the rules that its answers have made.
func (p *Policy) EndByHand() { p.locked(func() { p.byHand, p.decided = false, Decided{} }) }
