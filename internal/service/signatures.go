package service

import (
	"context"
	"slices"
	"strings"

	"github.com/rote/rote/flow"
)

// Signatures describes, by name, each flow that has an approved version which can be replayed.
func (s *Service) Signatures(ctx context.Context) ([]flow.Signature, error) {
	approved, err := s.store.ApprovedVersions(ctx)
	all := []flow.Signature{}
	for _, a := range approved {
		// A version that only a later release can read must not hide the others.
		if v, err := flow.OpenVersion(a.Body); err == nil && v.Replayable() == nil {
			signature := v.Signature()
			signature.Flow, signature.Description = a.Flow, a.Description
			all = append(all, signature)
		}
	}
	slices.SortFunc(all, func(a, b flow.Signature) int { return strings.Compare(a.Flow, b.Flow) })
	return all, err
}
