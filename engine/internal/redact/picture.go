package redact

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
)

var (
	coverColor   = image.NewUniform(color.RGBA{R: 60, G: 64, B: 72, A: 255})
	outlineColor = image.NewUniform(color.RGBA{R: 230, G: 30, B: 110, A: 255})
)

// Picture paints over the covered parts of a JPEG and draws a line around
// outline, unless that is empty. Doing this here leaves the page untouched.
func Picture(picture []byte, covered []image.Rectangle, outline image.Rectangle) ([]byte, error) {
	if len(covered) == 0 && outline.Empty() {
		return picture, nil
	}
	src, err := jpeg.Decode(bytes.NewReader(picture))
	if err != nil {
		return nil, err
	}
	img := image.NewRGBA(src.Bounds())
	draw.Draw(img, img.Bounds(), src, image.Point{}, draw.Src)
	for _, r := range covered {
		draw.Draw(img, r.Inset(-1), coverColor, image.Point{}, draw.Src)
	}
	if !outline.Empty() {
		o, i := outline.Inset(-6), outline.Inset(-3)
		for _, side := range []image.Rectangle{
			image.Rect(o.Min.X, o.Min.Y, o.Max.X, i.Min.Y), image.Rect(o.Min.X, i.Max.Y, o.Max.X, o.Max.Y),
			image.Rect(o.Min.X, o.Min.Y, i.Min.X, o.Max.Y), image.Rect(i.Max.X, o.Min.Y, o.Max.X, o.Max.Y),
		} {
			draw.Draw(img, side, outlineColor, image.Point{}, draw.Src)
		}
	}
	var out bytes.Buffer
	err = jpeg.Encode(&out, img, &jpeg.Options{Quality: 75})
	return out.Bytes(), err
}
