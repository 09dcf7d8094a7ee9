package flow

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/recipe"
)

const bundleFormat = 1

// Bundle is a flow with one of its versions, on its way to another Rote. It has no approval and no secret's value.
type Bundle struct {
	Flow    *Flow
	Version *Version
	// Edited is true if the version was not the one last learned from this file.
	Edited bool
	// Written is nil unless a model wrote some of the version.
	Written *Written
}

// bundleFile is a stored format. The version is a string, so that no program which reformats JSON changes its bytes.
type bundleFile struct {
	Format   int      `json:"rote_bundle"`
	Digest   string   `json:"digest"`
	Version  string   `json:"version"`
	Source   string   `json:"source"`
	Edited   bool     `json:"edited"`
	Written  *Written `json:"written"`
	Checksum string   `json:"checksum"`
}

func (b bundleFile) sum() string {
	parts := []string{b.Digest, b.Source, strconv.FormatBool(b.Edited)}
	if w := b.Written; w != nil {
		parts = slices.Concat(parts, []string{w.Version, w.Source}, w.Parts)
	}
	h := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(h, "%d:%s", len(part), part) // a hash takes everything
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}

// Bytes returns the bundle's file.
func (b Bundle) Bytes() []byte {
	file := bundleFile{Format: bundleFormat, Digest: b.Version.digest, Version: string(b.Version.data), Source: b.Flow.Source(), Edited: b.Edited, Written: b.Written}
	file.Checksum = file.sum()
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	_ = enc.Encode(file) // it has only strings
	return out.Bytes()
}

var bundleMark = regexp.MustCompile(`[{,]\s*"rote_bundle"\s*:`)

// IsBundle reports whether a file is meant to be a bundle, whole or not.
func IsBundle(data []byte) bool { return bundleMark.MatchString(flowfile.Decode(data)) }

// OpenBundle reads a bundle's file, and refuses one that has been changed.
func OpenBundle(data []byte) (Bundle, error) {
	refuse := func(format string, args ...any) (Bundle, error) {
		return Bundle{}, Errorf(CodeInvalidFlow, format, args...)
	}
	if len(data) > MaxImportBytes {
		return Bundle{}, Errorf(CodeTooLarge, "the file is larger than %d MiB.", MaxImportBytes>>20)
	} else if !IsBundle(data) {
		return refuse("the file has no `rote_bundle`, so it is not one that `rote export` wrote.")
	}
	text := flowfile.Decode(data)
	var head struct {
		Format int `json:"rote_bundle"`
	}
	if err := json.Unmarshal([]byte(text), &head); err != nil {
		return refuse("the bundle is damaged or cut short (%v). Export it again.", err)
	} else if head.Format != bundleFormat {
		return refuse("the bundle has format %d, and this Rote reads format %d.", head.Format, bundleFormat)
	}
	var file bundleFile
	dec := json.NewDecoder(strings.NewReader(text))
	dec.DisallowUnknownFields()
	switch err := dec.Decode(&file); {
	case err != nil:
		return refuse("the bundle is damaged or comes from a newer Rote (%v).", err)
	case fmt.Sprintf("%x", sha256.Sum256([]byte(file.Version))) != file.Digest:
		return refuse("the bundle's version does not have the digest that it names, so it has been changed. Export it again.")
	case file.sum() != file.Checksum:
		return refuse("the bundle does not have the checksum that it names, so it has been changed. Export it again, and edit the flow after importing it.")
	}
	b := Bundle{Edited: file.Edited, Written: file.Written}
	var err error
	if b.Version, err = OpenVersion([]byte(file.Version)); err != nil {
		return Bundle{}, err
	} else if b.Flow, err = Parse([]byte(file.Source)); err != nil {
		return refuse("the bundle's flow file is not valid: %v", err)
	} else if fault := b.fault(); fault != "" {
		return refuse("the bundle is not one that Rote made: %s.", fault)
	}
	return b, nil
}

// fault looks for what learning never makes, since anyone can compute a digest.
func (b Bundle) fault() string {
	r := b.Version.recipe
	if r.Name != b.Flow.Name() {
		return "its version is of another flow than its file"
	}
	for _, origin := range r.Origins {
		if read, err := flowfile.ParseOriginPattern(origin); err != nil || read != origin {
			return "its version has an origin that a flow cannot have"
		}
	}
	lists := [][]recipe.Step{r.Steps}
	if r.Login != nil {
		lists = append(lists, r.Login.Steps)
	}
	if r.AlreadyDone != nil {
		lists = append(lists, r.AlreadyDone.Steps)
	}
	for _, steps := range lists {
		depth := -1
		for _, s := range steps {
			if !flowfile.IsSentence(s) || s.Depth < 0 || s.Depth > depth+1 {
				return "its version has a step that a flow cannot have"
			}
			depth = s.Depth
		}
	}
	if w := b.Written; w != nil {
		if f, err := Parse([]byte(w.Source)); err != nil || f.Name() != r.Name {
			return "the file that a model wrote is not one of this flow"
		}
	}
	return ""
}
