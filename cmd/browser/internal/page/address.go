package page

import (
	"net/netip"
	"net/url"
	"strings"
	"unicode"

	"termlings/lib/sys/text"
)

const (
	blank      = "about:blank"
	maxAddress = 32 << 10
)

// OnWeb reports whether an address is http, https or about:blank, which is all
// that an agent may see. It goes by the very first bytes, which no browser can
// read in another way.
func OnWeb(address string) bool {
	address = strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return '?'
		}
		return unicode.ToLower(r)
	}, address)
	page, _, _ := strings.Cut(address, "#")
	return strings.HasPrefix(page, "http://") || strings.HasPrefix(page, "https://") || page == blank
}

// Address returns what typed stands for. One that starts with a host gets https,
// or http if that is localhost or a number.
func Address(typed string, webOnly bool) (string, error) {
	address := strings.TrimSpace(typed)
	if err := text.Limit("the address", address, maxAddress); err != nil {
		return "", err
	}
	if strings.ContainsFunc(address, unicode.IsControl) {
		return "", Fault{What: "the address holds a line break or another control character"}
	}
	if host, found := leadingHost(address); found {
		if _, err := netip.ParseAddr(host); err == nil || strings.EqualFold(host, "localhost") {
			return "http://" + address, nil
		}
		return "https://" + address, nil
	}
	if scheme, _, found := strings.Cut(address, ":"); OnWeb(address) || !webOnly && found && !strings.Contains(scheme, "/") {
		return address, nil
	}
	return "", Fault{What: "only http, https and about:blank addresses may be opened", Hint: "give one such as https://example.com/; serve local files on loopback"}
}

func leadingHost(address string) (host string, found bool) {
	authority := address[:strings.IndexAny(address+"/", "/?#")]
	parsed, err := url.Parse("//" + authority)
	if err != nil || parsed.User != nil || strings.HasSuffix(authority, ":") {
		return "", false
	}
	host = parsed.Hostname()
	return host, strings.ContainsAny(strings.Trim(host, "."), ".:") || strings.EqualFold(host, "localhost") || host != "" && parsed.Port() != ""
}

// Bare returns an address as it may be logged: without the password, query and
// fragment, where a form puts what was typed, and a local one as its scheme alone.
func Bare(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || !OnWeb(address) {
		scheme, _, _ := strings.Cut(address, ":")
		return Shorten(scheme, 20) + ":"
	}
	parsed.User = nil
	parsed.RawQuery = ""
	parsed.ForceQuery = false
	parsed.Fragment = ""
	return Shorten(parsed.String(), 300)
}
