package sheet

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

const (
	// maxUnpacked bounds what is read from the parts of a workbook, all together.
	maxUnpacked = 8 * MaxBytes
	// A part this large is a bomb if it packs far better than a sheet does.
	largePart, maxRatio = 16 << 20, 200
)

var errTooLarge = errors.New("it unpacks to far more than a batch can hold")

// archive is the zip file of a workbook.
type archive struct {
	parts map[string]*zip.File
	left  int64 // of maxUnpacked
}

func openArchive(data []byte) (*archive, error) {
	z, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, err
	}
	a := &archive{parts: map[string]*zip.File{}, left: maxUnpacked}
	for _, f := range z.File {
		a.parts[partName(f.Name)] = f
	}
	return a, nil
}

func partName(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

func (a *archive) has(name string) bool { return a.parts[partName(name)] != nil }

// read passes a part of at most limit bytes to use. archive/zip holds a part to its declared size.
func (a *archive) read(name string, limit uint64, use func(*xml.Decoder) error) error {
	f := a.parts[partName(name)]
	switch {
	case f == nil:
		return fmt.Errorf("the part %s is missing", shown(name))
	case f.UncompressedSize64 > limit, f.UncompressedSize64 > largePart && f.UncompressedSize64/maxRatio > f.CompressedSize64:
		return errTooLarge
	}
	part, err := f.Open()
	if err != nil {
		return err
	}
	defer func() { _ = part.Close() }()
	limited := &io.LimitedReader{R: part, N: a.left}
	err = use(xml.NewDecoder(limited))
	if a.left = limited.N; a.left <= 0 {
		return errTooLarge
	}
	return err
}

// decode reads a small part whole.
func (a *archive) decode(name string, into any) error {
	return a.read(name, largePart, func(d *xml.Decoder) error { return d.Decode(into) })
}

// link is a part's reference to another.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

// links returns the targets of a part's references, by their id and by the last word of their type.
func (a *archive) links(from string) (byID, byType map[string]string, err error) {
	var rels struct {
		Links []link `xml:"Relationship"`
	}
	dir, file := path.Split(from)
	err = a.decode(dir+"_rels/"+file+".rels", &rels)
	byID, byType = map[string]string{}, map[string]string{}
	for _, l := range rels.Links {
		if !strings.HasPrefix(l.Target, "/") {
			l.Target = path.Join(dir, l.Target)
		}
		byID[l.ID], byType[path.Base(l.Type)] = l.Target, l.Target
	}
	return byID, byType, err
}

// foreign names an archive that is not an XLSX workbook, or returns "".
func (a *archive) foreign() string {
	switch {
	case a.has("xl/workbook.bin"):
		return "a binary Excel workbook (.xlsb)"
	case a.has("mimetype") && a.has("content.xml"):
		return "an OpenDocument file (.ods)"
	case a.has("Index/Document.iwa"):
		return "an Apple Numbers file"
	case a.has("word/document.xml"):
		return "a Word document"
	case a.has("ppt/presentation.xml"):
		return "a PowerPoint presentation"
	case !a.has("_rels/.rels"):
		return "a zip archive"
	}
	return ""
}
