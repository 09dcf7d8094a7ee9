package redact

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"testing"

	"github.com/rote/rote/internal/testkit"
)

func TestAPictureIsPaintedOverOnlyWhereAsked(t *testing.T) {
	page, secret := image.NewRGBA(image.Rect(0, 0, 101, 61)), image.Rect(81, 41, 120, 70)
	draw.Draw(page, page.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(page, secret, image.NewUniform(color.RGBA{G: 255, A: 255}), image.Point{}, draw.Src)
	var taken bytes.Buffer
	testkit.Must(0, jpeg.Encode(&taken, page, nil))
	painted := testkit.Must(jpeg.Decode(bytes.NewReader(testkit.Must(Picture(taken.Bytes(), []image.Rectangle{secret}, image.Rect(12, 12, 40, 40))))))
	white := color.RGBA{R: 255, G: 255, B: 255}
	for at, want := range map[image.Point]color.RGBA{{81, 41}: coverColor, {100, 60}: coverColor, {7, 25}: outlineColor, {25, 25}: white, {65, 10}: white} {
		got := color.RGBAModel.Convert(painted.At(at.X, at.Y)).(color.RGBA)
		if far := func(a, b uint8) bool { return max(a, b)-min(a, b) > 40 }; far(got.R, want.R) || far(got.G, want.G) || far(got.B, want.B) {
			t.Errorf("at %v: got %v, want %v", at, got, want)
		}
	}
}
