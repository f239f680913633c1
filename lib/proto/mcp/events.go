package mcp

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"termlings/lib/proto/sse"
)

// events is the transport of 2024: one lasting GET brings every message, after
// an event that names the address to post ours to.
type events struct {
	web
	life     context.Context
	end      context.CancelCauseFunc
	endpoint string
	incoming chan []byte
	outgoing chan []byte
}

func (c *Client) openEvents(ctx context.Context) (link, error) {
	const backlog = 64
	e := &events{web: c.newWeb(), incoming: make(chan []byte), outgoing: make(chan []byte, backlog)}
	e.life, e.end = context.WithCancelCause(context.Background())
	named := make(chan struct{})
	go func() {
		err := e.do(e.life, http.MethodGet, e.url, nil, nil, func(response *http.Response) error { return e.listen(response, named) })
		e.end(cmp.Or(err, errors.New("it closed the connection")))
	}()
	select {
	case <-named:
		go e.post()
		return c.newStream(e, func() { e.end(errors.New("it has been closed")) }, func() error { return context.Cause(e.life) }), nil
	case <-e.life.Done():
	case <-ctx.Done():
		e.end(ctx.Err())
	}
	return nil, context.Cause(e.life)
}

func (e *events) listen(response *http.Response, named chan<- struct{}) error {
	if !isEventStream(response) {
		return errors.New("its answer is no stream of events")
	}
	for reader := sse.NewReader(response.Body); ; {
		event, err := reader.Next()
		switch {
		case err == io.EOF:
			return nil
		case err != nil:
			return err
		case event.Name == "endpoint" && e.endpoint == "":
			if e.endpoint, err = sameOrigin(e.url, string(event.Data)); err != nil {
				return err
			}
			close(named)
		case e.endpoint != "":
			select {
			case e.incoming <- event.Data:
			case <-e.life.Done():
			}
		}
	}
}

// sameOrigin resolves an address that the headers will be sent to.
func sameOrigin(base, reference string) (string, error) {
	from, _ := url.Parse(base)
	to, err := from.Parse(reference)
	if err != nil || to.Scheme != from.Scheme || to.Host != from.Host {
		return "", errors.New("it wants its messages sent to another host")
	}
	return to.String(), nil
}

// post sends the messages in order. A server may hold its answer to one until
// the work is done, so the next waits only a little.
func (e *events) post() {
	const patience = time.Second
	for {
		select {
		case <-e.life.Done():
			return
		case message := <-e.outgoing:
			taken, done := context.WithTimeout(e.life, patience)
			go func() {
				defer done()
				if err := e.do(e.life, http.MethodPost, e.endpoint, nil, message, ignoreBody); err != nil {
					e.end(err)
				}
			}()
			<-taken.Done()
		}
	}
}

func (e *events) Read() ([]byte, error) {
	select {
	case message := <-e.incoming:
		return message, nil
	case <-e.life.Done():
		return nil, io.EOF
	}
}

func (e *events) Write(message []byte) error {
	select {
	case e.outgoing <- message:
		return nil
	case <-e.life.Done():
		return context.Cause(e.life)
	}
}
