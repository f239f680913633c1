package runtimes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/hosts"
	"termlings/lib/sys/jsonx"
)

// An account is what the user has set up for one provider, in a program that knows many.
type account struct {
	provider string
	// url is empty if the program's models of that provider have no one address.
	url string
	// ownURL means that the user has set url, where no key may be needed.
	ownURL          bool
	key, keyCommand string
	headers         map[string]string
	// variables are those that may hold the key.
	variables []string
	// hosts are what the program calls by itself if the proxy cannot call for it.
	hosts []string
	// subscribed means that a login pays, and no key.
	subscribed bool
}

// knownAccounts reads a table whose lines are "PROVIDER URL HOSTS VARIABLE...", with commas
// between hosts and - for nothing.
func knownAccounts(table string, user environ.Env) (all accounts) {
	for line := range strings.Lines(strings.TrimSpace(table)) {
		words := strings.Fields(line)
		a := &account{provider: words[0], url: strings.TrimPrefix(words[1], "-"), variables: words[3:], headers: map[string]string{}}
		if words[2] != "-" {
			a.hosts = strings.Split(words[2], ",")
		}
		for _, variable := range a.variables {
			a.key = cmp.Or(a.key, user.Get(variable))
		}
		all = append(all, a)
	}
	return all
}

type accounts []*account

// of returns a provider's account, which it adds if there is none.
func (all *accounts) of(provider string) *account {
	i := slices.IndexFunc(*all, func(a *account) bool { return a.provider == provider })
	if i < 0 {
		i = len(*all)
		*all = append(*all, &account{provider: provider, headers: map[string]string{}})
	}
	return (*all)[i]
}

func (a *account) isSetUp() bool {
	return a.subscribed || a.ownURL || a.key != "" || a.keyCommand != ""
}

func (a *account) isProxied() bool { return a.isSetUp() && !a.subscribed && a.url != "" }

func (all accounts) variables() (names []string) {
	for _, a := range all {
		names = append(names, a.variables...)
	}
	return names
}

// connect has the proxy call every provider that it can, or else the program call those that
// it cannot. A mix would leave some calls uncounted. The chosen provider decides, and without
// one a login does, since a key that is merely there must not move a subscriber's bill.
func (all accounts) connect(runtime, chosen string) (c Connection, direct accounts, err error) {
	c.Withheld = all.variables()
	proxied := slices.ContainsFunc(all, (*account).isProxied) && !slices.ContainsFunc(all, func(a *account) bool { return a.subscribed })
	if a := all.of(chosen); a.isSetUp() {
		proxied = a.isProxied()
		if !proxied && len(a.hosts) == 0 && a.url == "" {
			return c, nil, diag.Hint(fmt.Errorf("the address of %s's provider %s is not known, so the proxy cannot call it", runtime, chosen),
				"give its address in the settings of %s; see termlings-runtimes(7)", runtime)
		}
	}
	for _, a := range all {
		switch {
		case proxied && a.isProxied():
			endpoint := newEndpoint(a.url, a.key)
			endpoint.Provider = a.provider
			endpoint.KeyCommand = a.keyCommand
			endpoint.Headers = a.headers
			c.Endpoints = append(c.Endpoints, endpoint)
		case !proxied && a.isSetUp() && !a.isProxied() && (a.subscribed || len(a.hosts) > 0):
			c.Hosts = slices.Concat(c.Hosts, a.hosts, hosts.ListOf(hosts.InText(a.url)))
			c.Direct = append(c.Direct, a.provider)
			direct = append(direct, a)
		}
	}
	return c, direct, nil
}

// A credential is one entry of the auth.json that opencode and pi each keep.
type credential struct {
	Type    string       `json:"type"`
	Key     string       `json:"key,omitempty"`
	Refresh string       `json:"refresh"`
	Unknown jsonx.Object `json:",unknown"`
}

// directCredentials returns those of an auth.json that the program has to hold itself. It
// gets no token that renews a login, since using that would end the user's own. Copilot's
// is the login itself.
func directCredentials(stored map[string]credential, c Connection) string {
	kept := map[string]credential{}
	for provider, entry := range stored {
		if provider != "github-copilot" {
			entry.Refresh = ""
		}
		if slices.Contains(c.Direct, provider) {
			kept[provider] = entry
		}
	}
	return string(encoded(kept))
}
