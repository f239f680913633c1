// Package httpretry calls web services. It tries again after faults that pass,
// gives up on a connection that falls silent, and words errors for people.
// A key never appears in an error and never follows a redirect to another host.
// Proxies come from HTTPS_PROXY, HTTP_PROXY and NO_PROXY.
package httpretry

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"time"

	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/libexec"
)

const maxJSON = 256 << 20 // answers may hold pictures

// A Client calls one service. Only Service has to be set. It holds no state, so
// it may be copied and shared.
type Client struct {
	Service  string        // its name in errors
	Secrets  []string      // taken out of errors
	Attempts int           // in all; 6 by default
	Idle     time.Duration // the longest silence; a minute by default
	MaxWait  time.Duration // a service that wants a longer wait gets no retry; two minutes by default

	// Transport replaces the usual one.
	Transport http.RoundTripper
	// Classify may change an error's Retry, Wait and Message by the vendor's own signals.
	Classify func(*Error)
	// Notify is told of each retry before its wait.
	Notify func(err *Error, wait time.Duration)
	// Sleep replaces the wait, in tests.
	Sleep func(context.Context, time.Duration) error
}

// A Request is a GET unless Method says otherwise.
type Request struct {
	Method string
	URL    string
	Header http.Header
	Body   []byte
	// Once forbids retries, for a request that must not take effect twice.
	Once bool
}

// Do sends the request and calls read with a 2xx response, whose body it closes.
// It starts again if read returns an *Error with Retry set, which is also what
// the body returns for a broken connection; so read may run more than once.
// A failed exchange gives an *Error, and a cancelled one the context's error.
func (c Client) Do(ctx context.Context, req Request, read func(*http.Response) error) error {
	sleep := c.Sleep
	if sleep == nil {
		sleep = pause
	}
	for attempt := 1; ; attempt++ {
		err := c.attempt(ctx, req, read)
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		var failed *Error
		if !errors.As(err, &failed) {
			return err
		}
		c.complete(failed)
		if req.Once || !failed.Retry || attempt >= cmp.Or(c.Attempts, 6) || failed.Wait > cmp.Or(c.MaxWait, 2*time.Minute) {
			return failed
		}
		wait := cmp.Or(failed.Wait, backoff(attempt))
		if c.Notify != nil {
			c.Notify(failed, wait)
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// JSON is Do for an answer in JSON, which it decodes into v.
func (c Client) JSON(ctx context.Context, req Request, v any) error {
	return c.Do(ctx, req, func(response *http.Response) error {
		data, err := io.ReadAll(io.LimitReader(response.Body, maxJSON+1))
		switch {
		case err != nil:
			return err
		case len(data) > maxJSON:
			return &Error{Message: "the answer is larger than the limit of 256 MiB"}
		case !json.Valid(data):
			return &Error{Message: "the answer is not JSON: " + summarise(data), Retry: true}
		}
		if err = jsonx.Check(data); err == nil {
			err = json.Unmarshal(data, v)
		}
		if err != nil {
			return &Error{Message: "the answer has an unexpected form: " + err.Error()}
		}
		return nil
	})
}

func (c Client) attempt(ctx context.Context, req Request, read func(*http.Response) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	idle := cmp.Or(c.Idle, time.Minute)
	timer := time.AfterFunc(idle, func() { cancel(fmt.Errorf("no answer for %s", idle)) })
	defer timer.Stop()

	outgoing, err := http.NewRequestWithContext(ctx, req.Method, req.URL, bytes.NewReader(req.Body))
	if err != nil {
		return &Error{Message: "its address is not valid", Unsent: true}
	}
	outgoing.Header.Set("User-Agent", "termlings/"+libexec.Version())
	for name, values := range req.Header {
		if strings.ContainsAny(name+strings.Join(values, ""), "\r\n\x00") {
			return &Error{Message: fmt.Sprintf("the header %q holds a line break", name), Unsent: true}
		}
		outgoing.Header[http.CanonicalHeaderKey(name)] = values
	}
	if req.Once && len(req.Body) > 0 {
		outgoing.GetBody = nil // or net/http itself might send it again
	}
	response, err := (&http.Client{Transport: c.Transport, CheckRedirect: c.redirect}).Do(outgoing)
	if err != nil {
		return networkError(cmp.Or(context.Cause(ctx), err))
	}
	defer response.Body.Close()
	timer.Stop()
	response.Body = &watchedBody{response.Body, ctx, timer, idle}
	if response.StatusCode/100 != 2 {
		return statusError(response)
	}
	return read(response)
}

// redirect lets a request move within its origin. Only a GET may leave it, as
// downloads do, and then with none of its headers.
func (c Client) redirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	left := false
	for _, hop := range append(via[1:len(via):len(via)], next) {
		left = left || hop.URL.Scheme != first.URL.Scheme || !strings.EqualFold(hop.URL.Host, first.URL.Host)
	}
	if len(via) > 5 || next.Method != first.Method {
		return http.ErrUseLastResponse
	}
	if left {
		downgraded := first.URL.Scheme == "https" && next.URL.Scheme != "https"
		if address := next.URL.String(); first.Method != http.MethodGet || downgraded || c.redact(address) != address {
			return http.ErrUseLastResponse
		}
		next.Header = http.Header{"User-Agent": first.Header["User-Agent"]}
	}
	return nil
}

func (c Client) redact(s string) string {
	for _, secret := range c.Secrets {
		if len(secret) >= 4 { // anything shorter is a placeholder, and part of many words
			s = strings.NewReplacer(secret, "[key]", url.QueryEscape(secret), "[key]").Replace(s)
		}
	}
	return s
}

// A watchedBody fails when one Read waits too long.
type watchedBody struct {
	io.ReadCloser
	ctx   context.Context
	timer *time.Timer
	idle  time.Duration
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.idle)
	n, err := b.ReadCloser.Read(p)
	b.timer.Stop()
	if err != nil && err != io.EOF {
		err = networkError(cmp.Or(context.Cause(b.ctx), err))
	}
	return n, err
}

// backoff doubles from half a second to eight, less up to a quarter.
func backoff(attempt int) time.Duration {
	wait := 500 * time.Millisecond << min(attempt-1, 4)
	return wait - rand.N(wait/4)
}

func pause(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}
