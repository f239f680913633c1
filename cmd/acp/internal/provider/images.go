package provider

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"termlings/cmd/acp/internal/model"
	"termlings/lib/proto/httpretry"
	"termlings/lib/sys/text"
)

// imageRules keep an image that a service refuses from failing every later
// request, and from costing the others.
type imageRules struct {
	maxSide  int                  // in pixels; 0 until a refusal has named a limit
	maxCount int                  // likewise
	known    map[string]imageFate // by hash
}

// An imageFate is what has become of one image.
type imageFate struct {
	accepted  bool
	refusal   string
	small     model.Image // a copy whose longer side is smallSide
	smallSide int
}

// A sentImage is one in the request, with the index of its message.
type sentImage struct {
	hash    string
	message int
	side    int // the longer one; 0 if its format is not known
}

// prepareImages applies the rules to messages that are the attempt's own.
func (a *attempt) prepareImages(messages []model.Message) {
	for i, m := range slices.Backward(messages) { // the newest are the ones to keep
		for j, p := range slices.Backward(m.Parts) {
			if p.Image != nil {
				image, why := a.admit(*p.Image, i)
				m.Parts[j].Image = &image
				if why != "" {
					m.Parts[j] = model.Part{Text: why}
				}
			}
			if p.Result == nil {
				continue
			}
			all := p.Result.Images
			p.Result.Images = nil
			for _, image := range slices.Backward(all) {
				if image, why := a.admit(image, i); why != "" {
					p.Result.Text += "\n" + why
				} else {
					p.Result.Images = slices.Insert(p.Result.Images, 0, image)
				}
			}
		}
	}
}

// admit returns the image as it may be sent, or the note to send in its place.
func (a *attempt) admit(image model.Image, message int) (_ model.Image, note string) {
	rules := &a.images
	key := hash(image.Data)
	fate := rules.known[key]
	side := longerSide(image)
	switch {
	case fate.refusal != "":
		return image, "[An image is left out here, because the model's service refused it: " + fate.refusal + "]"
	case rules.maxCount > 0 && len(a.sent) >= rules.maxCount:
		return image, fmt.Sprintf("[An image is left out here, because the model's service takes only %d at once.]", rules.maxCount)
	case rules.maxSide > 0 && side > rules.maxSide:
		if fate.smallSide != rules.maxSide {
			fate.small = shrink(image, rules.maxSide)
			fate.smallSide = rules.maxSide
			rules.known[key] = fate
		}
		if fate.small.Data == nil {
			return image, fmt.Sprintf("[An image is left out here, because the model's service takes none with a side over %d pixels. Crop it or scale it down.]", rules.maxSide)
		}
		image = fate.small
		side = rules.maxSide
	}
	a.sent = append(a.sent, sentImage{key, message, side})
	return image, ""
}

func (a *attempt) acceptImages() {
	for _, sent := range a.sent {
		fate := a.images.known[sent.hash]
		fate.accepted = true
		a.images.known[sent.hash] = fate
	}
}

// giveUpImages follows a limit that the refusal names. Failing that it drops the
// likeliest images: those of the message that it names, those that are new, or all.
func (a *attempt) giveUpImages(e *httpretry.Error) string {
	if len(a.sent) == 0 || !mentions(e, "image", "multimodal", " vision") {
		return ""
	}
	side := numberIn(e, `(\d{3,5}) ?(?:pixels|px)`)
	if side > 0 && slices.ContainsFunc(a.sent, func(s sentImage) bool { return s.side > side }) {
		a.images.maxSide = side
		return fmt.Sprintf("with images scaled down to %d pixels", side)
	}
	count := numberIn(e, `(?:at most|up to|more than|maximum of|max is|limit of) (\d{1,4})(?: image|\.?$)|images[^.]*\d+ > (\d{1,4})\b`)
	if count > 0 && count < len(a.sent) {
		a.images.maxCount = count
		return "with the latest " + text.Count(count, "image")
	}
	named := numberIn(e, `messages\.(\d{1,6})\.content`)
	for _, suspect := range []func(sentImage) bool{
		func(s sentImage) bool { return s.message == named && !a.images.known[s.hash].accepted },
		func(s sentImage) bool { return !a.images.known[s.hash].accepted },
		func(sentImage) bool { return true },
	} {
		dropped := slices.DeleteFunc(slices.Clone(a.sent), func(s sentImage) bool { return !suspect(s) })
		for _, s := range dropped {
			a.images.known[s.hash] = imageFate{refusal: text.Cut(e.Message, 300)}
		}
		if len(dropped) > 0 {
			return "without " + text.Count(len(dropped), "image")
		}
	}
	return ""
}

// numberIn returns the number that a group of pattern finds in a refusal, or -1.
func numberIn(e *httpretry.Error, pattern string) int {
	for _, group := range regexp.MustCompile(pattern).FindStringSubmatch(strings.ToLower(e.Message)) {
		if n, err := strconv.Atoi(group); err == nil {
			return n
		}
	}
	return -1
}
