package service

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/access"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/words"
)

const maxSecretBytes = 4096

// Secret is a decrypted secret.
type Secret struct {
	Value   string
	Origins []string
}

// vault encrypts with AES-256-GCM. A sealed secret is a format byte, the nonce and the ciphertext.
type vault struct{ aead cipher.AEAD }

const sealFormat = 1

func newVault(key []byte) (vault, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return vault{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return vault{aead}, err
}

// binding is authenticated with the value, so that changing a row cannot send a secret elsewhere.
func binding(info flow.SecretInfo) []byte {
	return []byte(info.Name + "\n" + strings.Join(info.Origins, " ") + "\n" + strings.Join(info.Flows, " "))
}

func (v vault) seal(info flow.SecretInfo, value string) []byte {
	return v.aead.Seal([]byte{sealFormat}, nil, []byte(value), binding(info))
}

func (v vault) open(s store.Secret) (string, error) {
	if len(s.Sealed) == 0 || s.Sealed[0] != sealFormat {
		return "", errors.New("unknown format")
	}
	value, err := v.aead.Open(nil, nil, s.Sealed[1:], binding(s.SecretInfo))
	return string(value), err
}

func (s *Service) checkKey(ctx context.Context) error {
	infos, err := s.store.Secrets(ctx)
	for _, info := range infos {
		var secret store.Secret
		if secret, err = s.store.Secret(ctx, info.Name); err != nil {
			return err
		}
		if _, err = s.vault.open(secret); err == nil {
			return nil
		}
		err = errors.New("the secret key does not open the stored secrets: set ROTE_SECRET_KEY to the key that they were saved with")
	}
	return err
}

// PutSecret stores a secret that may be typed only on the origins, and, if flows is not empty, only by those.
func (s *Service) PutSecret(ctx context.Context, actor access.Actor, name, value string, origins, flows []string) (flow.SecretInfo, error) {
	if err := actor.MustAdminister(); err != nil {
		return flow.SecretInfo{}, err
	}
	info := flow.SecretInfo{Name: name, Flows: append([]string{}, flows...), UpdatedAt: time.Now()}
	invalid := func(format string, args ...any) (flow.SecretInfo, error) {
		return info, flow.Errorf(flow.CodeInvalidRequest, format, args...)
	}
	for _, n := range append([]string{name}, flows...) {
		if !flowfile.ValidName(n) {
			return invalid("%q is not a name: %s.", words.Clip(n, 80), flowfile.NameRule)
		}
	}
	if _, err := recipe.Canonical(recipe.TypeString, value); err != nil || value == "" || len(value) > maxSecretBytes {
		return invalid("a secret's value is 1 to %d bytes of text that can be typed.", maxSecretBytes)
	}
	if len(origins) == 0 || len(origins) > flowfile.MaxEntries {
		return invalid("list 1 to %d origins on which the secret may be typed, such as https://portal.example.com.", flowfile.MaxEntries)
	}
	for _, text := range origins {
		origin, err := flowfile.ParseOrigin(text)
		if err != nil {
			return invalid("%s.", words.Clip(err.Error(), 300))
		}
		info.Origins = append(info.Origins, origin)
	}
	return info, s.store.Tx(ctx, func(tx *store.Store) error {
		if err := tx.PutSecret(ctx, store.Secret{SecretInfo: info, Sealed: s.vault.seal(info, value)}); err != nil {
			return err
		}
		return tx.Audit(ctx, actor.Name, "secret.set", name, strings.Join(info.Origins, " "))
	})
}

// Secrets lists the secrets, without their values.
func (s *Service) Secrets(ctx context.Context) ([]flow.SecretInfo, error) {
	return s.store.Secrets(ctx)
}

// DeleteSecret removes a secret.
func (s *Service) DeleteSecret(ctx context.Context, actor access.Actor, name string) error {
	if err := actor.MustAdminister(); err != nil {
		return err
	}
	if err := checkName("secret", name); err != nil {
		return err
	}
	return s.store.Tx(ctx, func(tx *store.Store) error {
		if err := tx.DeleteSecret(ctx, name); err != nil {
			return orNotFound(err, "secret", name)
		}
		return tx.Audit(ctx, actor.Name, "secret.delete", name, "")
	})
}

func (s *Service) openSecrets(ctx context.Context, tx *store.Store, flowName string, names []string) (map[string]Secret, error) {
	opened := map[string]Secret{}
	for _, name := range names {
		unavailable := func(why string) error {
			return flow.Errorf(flow.CodeSecretUnavailable, "the flow types the secret %q, which %s. "+
				"Set it on the Secrets page, or with `rote secret set %s --origin URL`.", name, why, name)
		}
		secret, err := tx.Secret(ctx, name)
		switch {
		case errors.Is(err, store.ErrNotFound):
			return nil, unavailable("is not set")
		case err != nil:
			return nil, err
		case len(secret.Flows) > 0 && !slices.Contains(secret.Flows, flowName):
			return nil, unavailable(fmt.Sprintf("is only for %s", strings.Join(secret.Flows, ", ")))
		}
		value, err := s.vault.open(secret)
		if err != nil {
			return nil, unavailable("cannot be decrypted")
		}
		opened[name] = Secret{value, secret.Origins}
	}
	return opened, nil
}
