package engine

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/rote/rote/flow"
)

// A live browser keeps its latest files in memory, up to these bounds.
const (
	liveFiles     = 20
	liveFileBytes = 2 * maxFileBytes
)

type liveFile struct {
	flow.RunFile
	content []byte
}

// keepFiles takes over the files that the pass has made.
func (b *Browser) keepFiles() (made []flow.RunFile) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, f := range b.p.kept {
		described := flow.RunFile{ID: rand.Text(), Name: f.Name, MediaType: f.MediaType, Size: len(f.Content), SHA256: fmt.Sprintf("%x", sha256.Sum256(f.Content)), Kind: f.Kind}
		made, b.files = append(made, described), append(b.files, liveFile{described, f.Content})
	}
	b.p.kept = nil
	total := 0
	for i, f := range slices.Backward(b.files) {
		if total += f.Size; total > liveFileBytes || len(b.files)-i > liveFiles {
			b.files = slices.Delete(b.files, 0, i+1)
			break
		}
	}
	return made
}

// File returns one of the Recording's files.
func (b *Browser) File(id string) (flow.RunFile, []byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	i := slices.IndexFunc(b.files, func(f liveFile) bool { return f.ID == id })
	if i < 0 {
		return flow.RunFile{}, nil, flow.Errorf(flow.CodeNotFound, "the browser has no such file. It keeps only its latest %d, of %d MiB together.", liveFiles, liveFileBytes>>20)
	}
	return b.files[i].RunFile, b.files[i].content, nil
}
