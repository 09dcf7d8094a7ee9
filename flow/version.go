package flow

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"

	"github.com/rote/rote/internal/recipe"
)

// Version is what was learned from a flow. It is immutable, and named by the
// digest of its bytes.
type Version struct {
	data   []byte
	digest string
	recipe *recipe.Recipe
}

// OpenVersion reads the bytes that Version.Bytes returned.
func OpenVersion(data []byte) (*Version, error) {
	r, err := recipe.Decode(data)
	if err != nil {
		return nil, Errorf(CodeInvalidFlow, "%v", err)
	}
	sum := sha256.Sum256(data)
	return &Version{data: bytes.Clone(data), digest: hex.EncodeToString(sum[:]), recipe: r}, nil
}

// Bytes returns the version's canonical bytes. Store them as they are.
func (v *Version) Bytes() []byte { return bytes.Clone(v.data) }

// Digest returns the SHA-256 of Bytes, in hex.
func (v *Version) Digest() string { return v.digest }

// Writes reports whether a replay sends a write.
func (v *Version) Writes() bool { return v.recipe.HasWrites() }

// Secrets lists the names of the secrets that a run types.
func (v *Version) Secrets() []string { return v.recipe.Secrets() }

// Bind checks that the version can be run as kind with params, and returns them
// complete and typed. In a dry run a missing parameter takes its example.
func (v *Version) Bind(kind Kind, params Params) (Params, error) {
	if step := v.recipe.UnlearnedWrite(); step > 0 && kind == KindReplay {
		return nil, Errorf(CodeNotApproved, "the write of step %d comes after a held write, so learning never saw it "+
			"and no approval covers it. Put each write in a flow of its own.", step)
	}
	return bind(v.recipe, params, kind != KindReplay)
}

// ShortDigest returns the start of a digest, for people to read and type.
func ShortDigest(digest string) string { return digest[:min(12, len(digest))] }
