package httpretry

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"termlings/lib/sys/text"
)

// An Error is an exchange that failed.
type Error struct {
	Status  int // 0 without an HTTP status
	Header  http.Header
	Body    []byte // its first megabyte
	Code    string // the service's code, type and status for it, with spaces between
	Message string
	Retry   bool          // it may pass
	Wait    time.Duration // how long the service asked to wait
	Unsent  bool          // no connection was made

	service string
	cause   error
}

func (e *Error) Error() string {
	s := e.service
	if e.Status != 0 {
		s += " answered " + strconv.Itoa(e.Status)
	}
	s += ": " + cmp.Or(e.Message, http.StatusText(e.Status), "no reason given")
	if e.Wait >= time.Minute {
		s += fmt.Sprintf(" (it asks for a wait of %s)", e.Wait.Round(time.Second))
	}
	return s
}

// Unwrap returns the network's error, if that was the cause.
func (e *Error) Unwrap() error { return e.cause }

// complete makes an error fit to show.
func (c Client) complete(e *Error) {
	e.service = c.Service
	e.Body = []byte(c.redact(string(e.Body)))
	if c.Classify != nil {
		c.Classify(e)
	}
	e.Code = c.redact(e.Code)
	e.Message = text.Cut(text.Line(c.redact(e.Message)), 600)
}

func networkError(err error) *Error {
	var withURL *url.Error
	if errors.As(err, &withURL) {
		err = withURL.Err // the address may hold a key
	}
	e := &Error{Message: err.Error(), Retry: true, cause: err}
	var operation *net.OpError
	var lookup *net.DNSError
	var certificate *tls.CertificateVerificationError
	switch {
	case errors.As(err, &certificate), errors.Is(err, http.ErrSchemeMismatch), errors.As(err, &lookup) && lookup.IsNotFound:
		e.Unsent, e.Retry = true, false
	case errors.As(err, &operation):
		e.Unsent = operation.Op == "dial" || operation.Op == "proxyconnect"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		e.Message = "the connection was cut"
	}
	return e
}

func statusError(response *http.Response) *Error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	e := Parse(body)
	e.Status, e.Header = response.StatusCode, response.Header
	e.Retry = e.Status == 408 || e.Status == 409 || e.Status == 429 || e.Status >= 500
	if verdict := e.Header.Get("X-Should-Retry"); verdict != "" {
		e.Retry = verdict == "true"
	}
	e.Wait = cmp.Or(retryAfter(e.Header), e.Wait)
	if to, err := response.Location(); err == nil && e.Status/100 == 3 {
		e.Message = fmt.Sprintf("it redirects to %s://%s%s, where the request was not sent", to.Scheme, to.Host, to.EscapedPath())
	}
	return e
}

// Parse reads an error in the forms that services use: JSON, a web page or
// text. It also serves for one that arrives after a status of 200.
func Parse(body []byte) *Error {
	e := &Error{Body: body}
	e.read(body, 0)
	if e.Message == "" {
		e.Message = summarise(body)
	}
	e.Wait = cmp.Or(e.Wait, waitIn(e.Message))
	return e
}

func (e *Error) read(data json.RawMessage, depth int) {
	var list []json.RawMessage
	var fields struct {
		Error, Message, Detail, Code, Type, Status json.RawMessage
		Details                                    []struct{ RetryDelay string } // Google's
		Metadata                                   struct{ Raw string }          // OpenRouter's
	}
	if depth > 3 || json.Unmarshal(data, &e.Message) == nil {
		return
	}
	if json.Unmarshal(data, &list) == nil && len(list) > 0 {
		e.read(list[0], depth+1)
		return
	}
	json.Unmarshal(data, &fields) // whatever fits is used
	for _, code := range []json.RawMessage{fields.Code, fields.Type, fields.Status} {
		if word := strings.Trim(string(code), `"`); word != "" && word != "null" && word != "error" && len(word) < 100 {
			e.Code = strings.TrimSpace(e.Code + " " + word)
		}
	}
	for _, inner := range []json.RawMessage{fields.Error, fields.Detail, fields.Message} {
		e.read(inner, depth+1)
	}
	for _, detail := range fields.Details {
		e.Wait = cmp.Or(e.Wait, duration(strings.TrimSuffix(detail.RetryDelay, "s"), time.Second))
	}
	if raw := fields.Metadata.Raw; raw != "" {
		e.Message += ": " + Parse([]byte(raw)).Message
	}
}

// summarise returns text as it is, and of a web page its title.
func summarise(body []byte) string {
	page := strings.ToValidUTF8(string(bytes.TrimSpace(body[:min(len(body), 1<<16)])), "?")
	if !strings.HasPrefix(page, "<") {
		return page
	}
	for _, tag := range []string{"<title", "<TITLE", "<h1", "<H1"} {
		_, rest, _ := strings.Cut(page, tag)
		_, rest, _ = strings.Cut(rest, ">")
		if title, _, _ := strings.Cut(rest, "<"); strings.TrimSpace(title) != "" {
			return "a web page: " + html.UnescapeString(title)
		}
	}
	return "a web page"
}

func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if wait := cmp.Or(duration(header.Get("Retry-After-Ms"), time.Millisecond), duration(value, time.Second)); wait > 0 {
		return wait
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date")) // the server's clock, which may differ from ours
	if err != nil {
		now = time.Now()
	}
	return max(until.Sub(now), 0)
}

func duration(number string, unit time.Duration) time.Duration {
	if n, err := strconv.ParseFloat(number, 64); err == nil && n > 0 {
		return time.Duration(min(n, 1e9) * float64(unit))
	}
	return 0
}

// Status returns the HTTP status behind err, or 0.
func Status(err error) int {
	if failure := new(Error); errors.As(err, &failure) {
		return failure.Status
	}
	return 0
}
