package conversation

import (
	"bytes"
	"errors"
	"fmt"
)

// maxImage is the most that every provider takes. A larger image in the
// history would make all later requests fail.
const maxImage = 5 << 20 * 3 / 4

// ErrNotImage is what [NewImage] returns for data in none of its formats.
var ErrNotImage = errors.New("not a PNG, JPEG, GIF or WebP image")

// NewImage returns data as an image, with the media type that its content shows.
func NewImage(data []byte) (Image, error) {
	var format string
	switch starts := func(magic string) bool { return bytes.HasPrefix(data, []byte(magic)) }; {
	case starts("\x89PNG\r\n\x1a\n"):
		format = "png"
	case starts("\xff\xd8\xff"):
		format = "jpeg"
	case starts("GIF87a"), starts("GIF89a"):
		format = "gif"
	case starts("RIFF") && len(data) > 12 && string(data[8:12]) == "WEBP":
		format = "webp"
	default:
		return Image{}, ErrNotImage
	}
	if len(data) > maxImage {
		return Image{}, fmt.Errorf("the image has %d KiB and models take at most %d: scale it down", len(data)>>10, maxImage>>10)
	}
	return Image{MediaType: "image/" + format, Data: data}, nil
}
