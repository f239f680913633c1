// Package provider talks to model services, each on its own wire protocol.
package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"termlings/cmd/acp/internal/model"
	"termlings/lib/model/modelconfig"
	"termlings/lib/proto/httpretry"
	"termlings/lib/sys/jsonx"
)

// A wire is one protocol.
type wire interface {
	// exchange sends the attempt's request and reads the answer into its reply.
	exchange(ctx context.Context, a *attempt) error
	list(ctx context.Context, c *client) ([]Listed, error)
}

type client struct {
	modelconfig.Model
	wire wire
	http httpretry.Client

	asked sync.Once // for the model's limits

	mu      sync.Mutex
	lessons lessons
}

// lessons are what an endpoint turned out not to take.
type lessons struct {
	without map[string]bool // options by name, and signatures by their hash
	images  imageRules
}

func (l lessons) clone() lessons {
	l.without = maps.Clone(l.without)
	l.images.known = maps.Clone(l.images.known)
	return l
}

// New returns a client for the model. It makes no request yet.
func New(m modelconfig.Model) (model.Client, error) { return newClient(m) }

func newClient(m modelconfig.Model) (*client, error) {
	c := &client{Model: m, lessons: lessons{without: map[string]bool{}, images: imageRules{known: map[string]imageFate{}}}}
	switch m.Wire {
	case modelconfig.Chat:
		c.wire = chat{}
	case modelconfig.Responses:
		c.wire = responses{}
	case modelconfig.Anthropic:
		c.wire = &anthropic{}
	case modelconfig.Gemini:
		c.wire = gemini{}
	default:
		return nil, fmt.Errorf("%s has the unknown wire %q", m.Alias, m.Wire)
	}
	base, err := url.Parse(cmp.Or(m.Behind, m.BaseURL))
	if err != nil {
		return nil, fmt.Errorf("%s has no valid address", m.Alias)
	}
	c.http = httpretry.Client{
		Service:  fmt.Sprintf("%s (%s)", m.Provider, base.Host),
		Secrets:  []string{m.Key},
		Idle:     cmp.Or(m.Idle, 10*time.Minute), // some models think for minutes in silence
		Classify: c.classify,
	}
	for _, value := range m.Headers {
		if secret := strings.TrimPrefix(value, "Bearer "); len(secret) >= 16 {
			c.http.Secrets = append(c.http.Secrets, secret)
		}
	}
	return c, nil
}

// Stream implements model.Client. When the service refuses something that the
// request can do without, the request goes again without it.
func (c *client) Stream(ctx context.Context, req model.Request, emit func(model.Delta)) (model.Reply, error) {
	if emit == nil {
		emit = func(model.Delta) {}
	}
	req.MaxOutput = cmp.Or(min(req.MaxOutput, c.MaxOutput), req.MaxOutput, c.MaxOutput)
	var asking sync.WaitGroup
	defer asking.Wait()
	c.asked.Do(func() { asking.Go(func() { c.learnLimits(ctx) }) })
	c.mu.Lock()
	learnt := c.lessons.clone()
	c.mu.Unlock()
	for {
		a := &attempt{client: c, lessons: &learnt, emit: emit}
		a.req = a.prepare(req)
		err := c.wire.exchange(ctx, a)
		if err == nil {
			a.keepLessons()
			return a.reply.finish(), nil
		}
		var failed *httpretry.Error
		if !errors.As(err, &failed) {
			return model.Reply{}, err
		}
		change := a.concede(failed)
		if change == "" {
			return model.Reply{}, a.failure(failed)
		}
		emit(model.Delta{Retry: fmt.Sprintf("%v; trying %s", failed, change)})
	}
}

// An attempt is one form of a request.
type attempt struct {
	*client
	*lessons
	req     model.Request
	emit    func(model.Delta)
	options []option
	sent    []sentImage
	reply   *reply
}

// keepLessons keeps what had to be changed, now that this is known to have helped.
func (a *attempt) keepLessons() {
	a.acceptImages()
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.Copy(a.without, a.client.lessons.without)
	a.client.lessons = *a.lessons
}

// concede changes what a refusal is about, and says how. If it cannot, it returns "".
func (a *attempt) concede(e *httpretry.Error) string {
	if e.Retry || e.Unsent || isOverflow(e) || !slices.Contains([]int{0, 400, 404, 422, 500}, e.Status) {
		return ""
	}
	if change := a.giveUpSchema(e); change != "" {
		return change
	}
	if name := a.giveUpOption(e); name != "" {
		return "without " + name
	}
	return a.giveUpImages(e)
}

// An option is a part of a request that some servers refuse.
type option struct {
	name  string
	key   string
	signs []string // one of which is in the refusal, in lower case
}

// may reports whether to send the named option.
func (a *attempt) may(name string, signs ...string) bool { return a.mayItem(name, "", signs...) }

// mayItem is may for one of many items. A refusal drops all that were sent with
// it, as it does not say which was at fault, and spares those that come later.
func (a *attempt) mayItem(name, id string, signs ...string) bool {
	if a.without[name+id] {
		return false
	}
	a.options = append(a.options, option{name, name + id, signs})
	return true
}

// giveUpOption drops the first option that the error names, and returns its name.
func (a *attempt) giveUpOption(e *httpretry.Error) (name string) {
	for _, o := range a.options {
		if o.name == name || name == "" && mentions(e, o.signs...) {
			name, a.without[o.key] = o.name, true
		}
	}
	return name
}

// post sends body and hands each answer to read, with a fresh reply.
func (a *attempt) post(ctx context.Context, req httpretry.Request, body any, read func(*http.Response) error) (err error) {
	if req, err = a.withBody(req, body); err != nil {
		return err
	}
	sender := a.http
	sender.Notify = func(e *httpretry.Error, wait time.Duration) {
		a.emit(model.Delta{Retry: fmt.Sprintf("%v; trying again in %s", e, wait.Round(100*time.Millisecond))})
	}
	return sender.Do(ctx, req, func(response *http.Response) error {
		a.reply = &reply{origin: a.origin(), emit: a.emit}
		return read(response)
	})
}

// withBody makes req a POST of body, with the members that the user configured.
func (c *client) withBody(req httpretry.Request, body any) (_ httpretry.Request, err error) {
	req.Method = http.MethodPost
	req.Header.Set("Content-Type", "application/json")
	if req.Body, err = json.Marshal(body); err != nil || len(c.Body) == 0 {
		return req, err
	}
	var members jsonx.Object
	if err := json.Unmarshal(req.Body, &members); err != nil {
		return req, err
	}
	for _, member := range c.Body {
		members.Set(member.Key, member.Value)
		if string(member.Value) == "null" {
			members.Delete(member.Key)
		}
	}
	req.Body, err = json.Marshal(members)
	return req, err
}

// request returns a GET of path, which may have a query, below the base address.
// Headers come as names and values; those without a value are left out.
func (c *client) request(path string, headers ...string) httpretry.Request {
	base, query, _ := strings.Cut(c.BaseURL, "?")
	if query != "" && strings.Contains(path, "?") {
		path += "&" + query
	} else if query != "" {
		path += "?" + query
	}
	if up, ok := strings.CutPrefix(path, "/../"); ok { // beside the version, wherever the base has one
		base = strings.TrimSuffix(strings.TrimSuffix(base, "/v1"), "/v1beta")
		path = "/" + up
	}
	req := httpretry.Request{URL: base + path, Header: http.Header{}}
	for i := 0; i < len(headers); i += 2 {
		if headers[i+1] != "" {
			req.Header.Set(headers[i], headers[i+1])
		}
	}
	for name, value := range c.Headers {
		req.Header.Set(name, value)
	}
	return req
}

func (c *client) bearer() string {
	if c.Key == "" {
		return ""
	}
	return "Bearer " + c.Key
}

// origin marks the opaque data that only this client's model can use.
func (c *client) origin() model.Opaque {
	return model.Opaque{Provider: c.Provider + "/" + string(c.Wire), Model: c.Name}
}
