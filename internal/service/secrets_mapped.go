package service

import (
	"context"

	"github.com/rote/rote/flow"
)

// MappedSecret is a secret whose value the operator keeps outside the database.
type MappedSecret struct {
	Origins, Flows []string
	// Read is called each time that a run which needs the secret starts.
	Read func() (string, error)
}

// MapSecrets sets the mapped secrets, by name. They hide stored ones of the same name. Call it before anything else.
func (s *Service) MapSecrets(mapped map[string]MappedSecret) { s.mapped = mapped }

func (s *Service) mustBeStored(name string) error {
	if _, mapped := s.mapped[name]; mapped {
		return flow.Errorf(flow.CodeConflict, "the secret %q is mapped in the server's settings, so only its operator can change it.", name)
	}
	return nil
}

// readMapped gives the mapped secrets their values. Only a worker does, so other servers need not have them.
func (s *Service) readMapped(ctx context.Context, secrets map[string]Secret) error {
	for name := range secrets {
		mapped, ok := s.mapped[name]
		if !ok {
			continue
		}
		value, err := mapped.Read()
		if err == nil {
			err = checkSecretValue(value)
		}
		if err != nil {
			// Where the value is kept is the operator's business.
			s.log.ErrorContext(ctx, "a mapped secret could not be read", "secret", name, "cause", err)
			return flow.Errorf(flow.CodeSecretUnavailable, "the flow needs the secret %q, which is mapped in the server's settings and could not be read. The server's log says why.", name)
		}
		secrets[name] = Secret{value, mapped.Origins}
	}
	return nil
}
