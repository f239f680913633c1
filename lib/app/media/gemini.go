package media

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"termlings/lib/app/service"
	"termlings/lib/proto/httpretry"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/team/workspace"
)

type gemini struct {
	http               httpretry.Client
	base, version, key string
}

func connect(ws workspace.Dir) (g gemini, err error) {
	env, err := ws.Environ()
	if err != nil {
		return g, err
	}
	env = env.With("GEMINI_API_KEY", cmp.Or(env.Get("GEMINI_API_KEY"), env.Get("GOOGLE_API_KEY")))
	if g.key, err = service.Need(env, "GEMINI_API_KEY", "to make images and videos"); err != nil {
		return g, err
	}
	g.http = httpretry.Client{Service: "Gemini", Secrets: []string{g.key}, Notify: func(err *httpretry.Error, wait time.Duration) {
		diag.Notef("trying again in %s: %v", cli.Span(max(wait, time.Second)), err)
	}}
	g.version = cmp.Or(env.Get("GEMINI_API_VERSION"), "v1beta")
	g.base, err = service.BaseURL(env, "GEMINI_BASE_URL", "https://generativelanguage.googleapis.com")
	return g, err
}

func (g gemini) request(name string) httpretry.Request {
	address := g.base + "/" + g.version + (&url.URL{Path: path.Clean("/" + name)}).EscapedPath()
	return httpretry.Request{URL: address, Header: http.Header{"X-Goog-Api-Key": {g.key}, "Content-Type": {"application/json"}}}
}

// turnedAway reports whether the service certainly did not take a request.
func turnedAway(e *httpretry.Error) bool {
	return e.Unsent || e.Status >= 400 && e.Status < 500 && e.Status != http.StatusRequestTimeout ||
		e.Status == http.StatusServiceUnavailable && strings.Contains(strings.ToUpper(e.Code), "UNAVAILABLE")
}

// submit sends a paid request, and again only if it was turned away.
func (g gemini) submit(name string, body, answer any) (err error) {
	request, client := g.request(name), g.http
	request.Method, client.Idle = http.MethodPost, 5*time.Minute
	if request.Body, err = json.Marshal(body); err != nil {
		return err
	}
	client.Classify = func(e *httpretry.Error) { e.Retry = e.Retry && turnedAway(e) }
	err = client.JSON(context.Background(), request, answer)
	if failure := new(httpretry.Error); err != nil && !(errors.As(err, &failure) && turnedAway(failure)) {
		return fmt.Errorf("%w%s", err, unclear)
	} else if httpretry.Status(err) == http.StatusNotFound {
		return fmt.Errorf("%w; if the model has been retired, name another with --model or the setting mediaModels", err)
	}
	return err
}

type blob struct {
	MimeType string `json:"mimeType"`
	Data     []byte `json:"data"`
}

type part struct {
	Text    string `json:"text,omitempty"`
	Inline  *blob  `json:"inlineData,omitempty"`
	Thought bool   `json:"thought,omitempty"`
}

type content struct {
	Parts []part `json:"parts"`
}

func (g gemini) image(j job, source *blob) (*blob, error) {
	asked := content{[]part{{Text: j.Prompt}}}
	if source != nil {
		asked.Parts = append(asked.Parts, part{Inline: source})
	}
	var answer struct {
		Candidates []struct {
			Content      content
			FinishReason string
		}
		PromptFeedback struct{ BlockReason string }
	}
	if err := g.submit("models/"+j.Model+":generateContent", map[string][]content{"contents": {asked}}, &answer); err != nil {
		return nil, err
	}
	why := answer.PromptFeedback.BlockReason
	for _, candidate := range answer.Candidates {
		why += " " + candidate.FinishReason
		for _, p := range candidate.Content.Parts {
			if !p.Thought && p.Inline != nil && len(p.Inline.Data) > 0 {
				return p.Inline, nil
			} else if !p.Thought {
				why += " " + p.Text
			}
		}
	}
	return nil, fmt.Errorf("the model made no image: %s", cmp.Or(strings.TrimSpace(why), "it gave no reason"))
}

// A lost error means that the video will never come.
type lost struct{ error }

func noVideo(reasons ...string) error {
	return lost{fmt.Errorf("the model made no video: %s", cmp.Or(cmp.Or(reasons...), "it gave no reason"))}
}

func lostIfGone(err error) error {
	if failure := new(httpretry.Error); errors.As(err, &failure) && failure.Status == http.StatusNotFound && strings.Contains(strings.ToUpper(failure.Code), "NOT_FOUND") {
		return lost{err}
	}
	return err
}

// download gives the key only to the service itself.
func (g gemini) download(address string) (data []byte, err error) {
	const largest = 512 << 20
	request := httpretry.Request{URL: address}
	if strings.HasPrefix(address, g.base+"/") {
		request.Header = http.Header{"X-Goog-Api-Key": {g.key}}
	}
	err = g.http.Do(context.Background(), request, func(response *http.Response) (err error) {
		data, err = io.ReadAll(io.LimitReader(response.Body, largest+1))
		return err
	})
	if err != nil {
		return nil, lostIfGone(err)
	} else if len(data) > largest {
		return nil, fmt.Errorf("the video is larger than the limit of %d MiB; ask for a shorter or smaller one", largest>>20)
	} else if len(data) == 0 || strings.HasPrefix(http.DetectContentType(data), "text/html") {
		return nil, fmt.Errorf("the download, of %d bytes, is not a video that can be kept", len(data))
	}
	return data, nil
}
