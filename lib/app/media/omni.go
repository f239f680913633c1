package media

import (
	"cmp"
	"context"
	"errors"
	"strings"
)

const interactions = "interactions/"

// A block is a piece of what goes into an interaction, or comes out.
type block struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	MimeType string `json:"mime_type,omitempty"`
	Data     []byte `json:"data,omitempty"`
	URI      string `json:"uri,omitempty"`
}

type videoFormat struct {
	Type       string `json:"type"`
	Aspect     string `json:"aspect_ratio,omitempty"`
	Duration   string `json:"duration,omitempty"`
	Resolution string `json:"resolution,omitempty"`
	Delivery   string `json:"delivery,omitempty"`
}

// startInteraction has the video made in the background, so that it does not
// depend on this connection. It returns the name by which to ask after it.
func (g gemini) startInteraction(j job, source *blob) (string, error) {
	input := []block{{Type: "text", Text: j.Prompt}}
	if source != nil {
		input = []block{{Type: "image", MimeType: source.MimeType, Data: source.Data}, input[0]}
	}
	format := videoFormat{Type: "video", Aspect: j.Options.Aspect, Resolution: j.Options.Resolution}
	if j.Options.Duration != "" {
		format.Duration = j.Options.Duration + "s"
	}
	if format.Resolution == "1080p" || format.Resolution == "4k" { // Google advises it above 720p
		format.Delivery = "uri"
	}
	var answer struct{ ID string }
	err := g.submit("interactions", struct {
		Model      string      `json:"model"`
		Input      []block     `json:"input"`
		Format     videoFormat `json:"response_format"`
		Background bool        `json:"background"`
	}{j.Model, input, format, true}, &answer)
	if err != nil {
		return "", err
	} else if answer.ID == "" {
		return "", errors.New("the answer names no interaction" + unclear)
	}
	return interactions + answer.ID, nil
}

// interaction returns the video, or nothing while it is being made.
func (g gemini) interaction(name string) ([]byte, error) {
	var answer struct {
		Status string
		Errors []struct{ Message string }
		Steps  []struct {
			Type    string
			Content []block
			Error   struct{ Message string }
		}
	}
	if err := g.http.JSON(context.Background(), g.request(name), &answer); err != nil {
		return nil, lostIfGone(err)
	}
	switch answer.Status {
	case "completed", "failed", "cancelled", "incomplete", "budget_exceeded":
	default: // a status that is new to us must not cost a paid video
		return nil, nil
	}
	var why string
	for _, problem := range answer.Errors {
		why += " " + problem.Message
	}
	for _, step := range answer.Steps {
		if step.Type != "model_output" {
			continue
		}
		for _, made := range step.Content {
			if made.Type == "video" && len(made.Data) > 0 {
				return made.Data, nil
			} else if made.Type == "video" && made.URI != "" {
				return g.download(made.URI)
			}
			why += " " + made.Text
		}
		why += " " + step.Error.Message
	}
	return nil, noVideo(cmp.Or(strings.TrimSpace(why), "its status is "+answer.Status))
}
