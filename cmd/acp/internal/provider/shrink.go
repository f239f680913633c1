package provider

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	_ "image/gif"
	"image/jpeg"
	"image/png"

	"termlings/cmd/acp/internal/model"
	"termlings/lib/model/conversation"
)

// longerSide returns 0 for an image that cannot be decoded here, as a WebP cannot.
func longerSide(from model.Image) int {
	size, _, _ := image.DecodeConfig(bytes.NewReader(from.Data))
	return max(size.Width, size.Height)
}

// shrink returns the image with its longer side reduced to side, or none if that fails.
func shrink(from model.Image, side int) model.Image {
	const mostPixels = 64 << 20 // a small file can claim any size
	size, format, err := image.DecodeConfig(bytes.NewReader(from.Data))
	if err != nil || size.Width > mostPixels/max(size.Height, 1) {
		return model.Image{}
	}
	whole, _, err := image.Decode(bytes.NewReader(from.Data))
	if err != nil || whole.Bounds().Empty() {
		return model.Image{}
	}
	longer := max(size.Width, size.Height)
	small := average(whole, max(size.Width*side/longer, 1), max(size.Height*side/longer, 1))
	var data bytes.Buffer
	if format != "jpeg" {
		png.Encode(&data, small)
		if shrunk, err := conversation.NewImage(data.Bytes()); err == nil {
			return shrunk
		}
		data.Reset()
	}
	jpeg.Encode(&data, small, nil)
	shrunk, _ := conversation.NewImage(data.Bytes())
	return shrunk
}

// average gives each pixel the mean of those that it stands for.
func average(whole image.Image, width, height int) *image.RGBA {
	from := whole.Bounds()
	small := image.NewRGBA(image.Rect(0, 0, width, height))
	band := image.NewRGBA(image.Rect(0, 0, from.Dx(), from.Dy()/height+1))
	for y := range height {
		top := y * from.Dy() / height
		rows := max((y+1)*from.Dy()/height-top, 1)
		draw.Draw(band, band.Rect, whole, from.Min.Add(image.Pt(0, top)), draw.Src)
		for x := range width {
			left := x * from.Dx() / width
			columns := max((x+1)*from.Dx()/width-left, 1)
			n := rows * columns
			var r, g, b, a int
			for i := range n {
				c := band.RGBAAt(left+i%columns, i/columns)
				r += int(c.R)
				g += int(c.G)
				b += int(c.B)
				a += int(c.A)
			}
			small.SetRGBA(x, y, color.RGBA{uint8(r / n), uint8(g / n), uint8(b / n), uint8(a / n)})
		}
	}
	return small
}
