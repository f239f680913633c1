// Package fetch holds a tool that fetches for an agent to that agent's list of hosts.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/hosts"
	"termlings/lib/sys/text"
	"termlings/lib/team/confine"
	"termlings/lib/team/gateway"
)

// A Refusal is the error of a [Transport] for an address that is out of reach.
type Refusal struct{ error }

func (r Refusal) Unwrap() error { return r.error }

// Transport returns what fetches an address that somebody supplied with no more reach
// than they have themselves, at each redirect too. It is nil for the unconfined.
func Transport(reach confine.Reach) http.RoundTripper {
	if reach.Open {
		return nil
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy = func(r *http.Request) (*url.URL, error) {
		if reach.Proxy != "" {
			port, err := gateway.Ask(reach.Proxy, gateway.Request{Proxy: true})
			return &url.URL{Scheme: "http", Host: "127.0.0.1:" + strconv.Itoa(port)}, err
		}
		address, err := hosts.ParseAddress(r.URL.Host, map[string]int{"http": 80, "https": 443}[r.URL.Scheme])
		if err == nil && !reach.List.Allows(address) {
			err = Refusal{diag.Hint(fmt.Errorf("an agent could have named %s, which is not on the team's list of hosts", address.Entry()),
				"allow it with: termlings allow connect %s", text.Quote(address.Entry()))}
		}
		via, viaErr := http.ProxyFromEnvironment(r)
		return via, cmp.Or(err, viaErr)
	}
	transport.OnProxyConnectResponse = func(_ context.Context, _ *url.URL, _ *http.Request, response *http.Response) error {
		return refusalIn(response)
	}
	return explaining{transport}
}

func refusalIn(response *http.Response) error {
	if why := gateway.TurnedAway([]byte(response.Proto + " " + response.Status)); why != "" {
		return Refusal{errors.New(why)}
	}
	return nil
}

// explaining gives a refusal of plain HTTP the same error as that of a tunnel.
type explaining struct{ *http.Transport }

func (e explaining) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := e.Transport.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	if err := refusalIn(response); err != nil {
		response.Body.Close()
		return nil, err
	}
	return response, nil
}
