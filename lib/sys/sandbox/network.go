package sandbox

import (
	"slices"
	"strconv"
	"strings"

	"termlings/lib/sys/environ"
	"termlings/lib/sys/hosts"
	"termlings/lib/sys/loopback"
)

// ProxyPort, in a command's arguments or variables, is replaced by the port at which
// the sandbox reaches its proxy on localhost. That is known only as it starts.
const ProxyPort = "TERMLINGS-PROXY-PORT"

// ProxyURL is the address of that proxy.
const ProxyURL = "http://127.0.0.1:" + ProxyPort

// A Gateway is a sandbox's only way to the network.
type Gateway interface {
	// Open has the proxy listen on the sandbox's loopback, at port or, if that is 0,
	// at a free one. If a backend does not start, the next one calls it again.
	Open(inside loopback.Loopback, port int) (chosen int, err error)
	// Passes reports whether the sandbox may reach a port of the host's loopback.
	Passes(port int) bool
}

// HasHostNetwork reports whether the sandbox may connect wherever the host may.
func (o Grants) HasHostNetwork() bool { return !o.NoNetwork && hosts.List(o.Connect).IsOpen() }

// openGateway is for a sandbox that is on the host's loopback. It returns the
// proxy's port, or 0 if there is none.
func (j *job) openGateway(inside loopback.Loopback) (port int, err error) {
	if j.gateway == nil {
		return 0, nil
	}
	return j.gateway.Open(inside, 0)
}

func withProxyPort(words []string, port int) (replaced []string) {
	for _, word := range words {
		replaced = append(replaced, strings.ReplaceAll(word, ProxyPort, strconv.Itoa(port)))
	}
	return replaced
}

// throughProxy returns env with the variables that lead programs to the proxy, in
// place of the user's own, which the proxy obeys for them.
func throughProxy(env environ.Env) environ.Env {
	const direct = "localhost,127.0.0.1,::1"
	env = env.Without(func(key string) bool { return strings.EqualFold(key, "all_proxy") })
	for key := range strings.FieldsSeq("HTTP_PROXY HTTPS_PROXY http_proxy https_proxy YARN_HTTP_PROXY YARN_HTTPS_PROXY") {
		env = env.With(key, ProxyURL)
	}
	env = env.With("NO_PROXY", direct).With("no_proxy", direct).With("NODE_USE_ENV_PROXY", "1")
	// Java reads none of those.
	java := "-Dhttp.proxyHost=127.0.0.1 -Dhttps.proxyHost=127.0.0.1 -Dhttp.proxyPort=" + ProxyPort + " -Dhttps.proxyPort=" + ProxyPort
	env = env.With("GRADLE_OPTS", strings.TrimSpace(env.Get("GRADLE_OPTS")+" "+java))
	return env.With("MAVEN_OPTS", strings.TrimSpace(env.Get("MAVEN_OPTS")+" "+java+" -Daether.connector.http.useSystemProperties=true"))
}

const connectHint = "allow it with --connect "

// ConnectHint ends the line in which sandbox-exec tells of a refused host.
func ConnectHint(entry string) string { return connectHint + entry }

// RefusedIn returns the hosts that a command's standard error says were refused. The
// command can write there too, so this is only for asking a person.
func RefusedIn(output string) (entries []string) {
	for line := range strings.Lines(output) {
		_, entry, found := strings.Cut(strings.TrimSpace(line), "; "+connectHint)
		if found && entry != hosts.Everything && hosts.Check(entry) == nil && !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	return entries
}
