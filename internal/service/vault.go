package service

import (
	"crypto/aes"
	"crypto/cipher"
	"errors"
)

// vault encrypts with AES-256-GCM. What it seals is a format byte, the nonce and the ciphertext.
// The binding is authenticated with the value, so that it cannot be moved to another row or use.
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

func (v vault) seal(value, binding []byte) []byte {
	return v.aead.Seal([]byte{sealFormat}, nil, value, binding)
}

func (v vault) open(sealed, binding []byte) ([]byte, error) {
	if len(sealed) == 0 || sealed[0] != sealFormat {
		return nil, errors.New("unknown format")
	}
	return v.aead.Open(nil, nil, sealed[1:], binding)
}
