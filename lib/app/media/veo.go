package media

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
)

// isVeo reports whether a model makes videos through operations, not interactions.
func isVeo(model string) bool { return strings.HasPrefix(model, "veo") }

// startOperation returns the name of the operation.
func (g gemini) startOperation(j job, source *blob) (string, error) {
	type picture struct {
		Bytes    []byte `json:"bytesBase64Encoded"`
		MimeType string `json:"mimeType"`
	}
	var body struct {
		Instances [1]struct {
			Prompt string   `json:"prompt"`
			Image  *picture `json:"image,omitempty"`
		} `json:"instances"`
		Parameters struct {
			Aspect     string      `json:"aspectRatio,omitempty"`
			Duration   json.Number `json:"durationSeconds,omitempty"`
			Resolution string      `json:"resolution,omitempty"`
		} `json:"parameters"`
	}
	body.Instances[0].Prompt = j.Prompt
	if source != nil {
		body.Instances[0].Image = &picture{source.Data, source.MimeType}
	}
	body.Parameters.Aspect = j.Options.Aspect
	body.Parameters.Duration = json.Number(j.Options.Duration)
	body.Parameters.Resolution = j.Options.Resolution
	var answer struct{ Name string }
	err := g.submit("models/"+j.Model+":predictLongRunning", body, &answer)
	if err == nil && answer.Name == "" {
		err = errors.New("the answer names no operation" + unclear)
	}
	return answer.Name, err
}

// operation returns the video, or nothing while it is being made.
func (g gemini) operation(name string) ([]byte, error) {
	var answer struct {
		Done     bool
		Error    struct{ Message string }
		Response struct {
			GenerateVideoResponse struct {
				GeneratedSamples        []struct{ Video struct{ URI string } }
				RaiMediaFilteredReasons []string
			}
		}
	}
	if err := g.http.JSON(context.Background(), g.request(name), &answer); err != nil || !answer.Done {
		return nil, lostIfGone(err)
	}
	made := answer.Response.GenerateVideoResponse
	if len(made.GeneratedSamples) == 0 {
		return nil, noVideo(answer.Error.Message, strings.Join(made.RaiMediaFilteredReasons, " "))
	}
	return g.download(made.GeneratedSamples[0].Video.URI)
}
