package recipe

import (
	"bytes"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"path"
	"strings"
)

// SampleFile makes up the content of an example file, for runs that send nothing.
// Pages check pictures before they upload them, so those are real. Its size follows from the name.
func SampleFile(name string) []byte {
	var out bytes.Buffer
	picture := image.NewGray(image.Rect(0, 0, 200, 200))
	// A buffer takes everything.
	switch strings.ToLower(path.Ext(name)) {
	case ".png":
		_ = png.Encode(&out, picture)
	case ".jpg", ".jpeg":
		_ = jpeg.Encode(&out, picture, nil)
	case ".gif":
		_ = gif.Encode(&out, picture, nil)
	case ".pdf":
		out.WriteString("%PDF-1.4\n%")
	}
	out.WriteString("A sample that stands for " + name + "\n")
	return out.Bytes()
}
