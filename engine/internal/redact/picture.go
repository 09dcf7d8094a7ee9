package redact

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/jpeg"
)

var (
	coverColor   = color.RGBA{R: 60, G: 64, B: 72, A: 255}
	outlineColor = color.RGBA{R: 230, G: 30, B: 110, A: 255}
)

// Picture paints over the covered parts of a JPEG and draws a line around
// outline, unless that is empty. Doing this here leaves the page untouched.
func Picture(picture []byte, covered []image.Rectangle, outline image.Rectangle) ([]byte, error) {
	if len(covered) == 0 && outline.Empty() {
		return picture, nil
	}
	decoded, err := jpeg.Decode(bytes.NewReader(picture))
	if err != nil {
		return nil, err
	}
	img, ok := decoded.(*image.YCbCr)
	if !ok {
		return nil, errors.New("the picture is not in colour")
	}
	for _, r := range covered {
		fill(img, r.Inset(-1), coverColor)
	}
	if !outline.Empty() {
		o, i := outline.Inset(-6), outline.Inset(-3)
		for _, side := range []image.Rectangle{
			image.Rect(o.Min.X, o.Min.Y, o.Max.X, i.Min.Y), image.Rect(o.Min.X, i.Max.Y, o.Max.X, o.Max.Y),
			image.Rect(o.Min.X, o.Min.Y, i.Min.X, o.Max.Y), image.Rect(i.Max.X, o.Min.Y, o.Max.X, o.Max.Y),
		} {
			fill(img, side, outlineColor)
		}
	}
	var out bytes.Buffer
	err = jpeg.Encode(&out, img, &jpeg.Options{Quality: 75})
	return out.Bytes(), err
}

// fill paints in the JPEG's own colours. Going to RGB and back would double the time for a picture.
func fill(img *image.YCbCr, r image.Rectangle, c color.RGBA) {
	luma, blue, red := color.RGBToYCbCr(c.R, c.G, c.B)
	r = r.Intersect(img.Rect)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			img.Y[img.YOffset(x, y)], img.Cb[img.COffset(x, y)], img.Cr[img.COffset(x, y)] = luma, blue, red
		}
	}
}
