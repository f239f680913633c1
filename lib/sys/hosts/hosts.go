// Package hosts reads lists of network destinations, and says what they allow. It
// resolves no name, and does without package net.
package hosts

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"termlings/lib/sys/diag"
)

// Everything is the entry that allows any destination.
const Everything = "*"

// An Address is one destination. Its host is in lower case, with no final dot.
type Address struct {
	Host string
	Port int
}

// ParseAddress reads HOST or HOST:PORT, with brackets around an IPv6 address.
func ParseAddress(s string, defaultPort int) (Address, error) {
	host, port, err := split(s)
	if err == nil && (port == anyPort || !isHost(host)) {
		err = errNoHost
	}
	if port == webPorts {
		port = defaultPort
	}
	return Address{host, port}, err
}

// InText returns the destination of each URL in s.
func InText(s string) (found []Address) {
	for {
		before, after, isURL := strings.Cut(s, "://")
		if !isURL {
			return found
		}
		scheme := before[strings.LastIndexFunc(before, func(r rune) bool { return r < 'a' || r > 'z' })+1:]
		end := strings.IndexAny(after+" ", "/?#\\\"'`<>(),|; \t\r\n")
		authority := after[strings.LastIndex(after[:end], "@")+1 : end]
		port := map[string]int{"http": 80, "https": 443, "ssh": 22, "git": 9418}[scheme]
		if address, err := ParseAddress(authority, port); err == nil && port != 0 {
			found = append(found, address)
		}
		s = after[end:]
	}
}

func (a Address) String() string {
	if strings.Contains(a.Host, ":") {
		return fmt.Sprintf("[%s]:%d", a.Host, a.Port)
	}
	return fmt.Sprintf("%s:%d", a.Host, a.Port)
}

// Entry returns the shortest entry of a [List] that allows a.
func (a Address) Entry() string {
	if (a.Port == 80 || a.Port == 443) && !a.IsLoopback() {
		return strings.TrimSuffix(a.String(), ":"+strconv.Itoa(a.Port))
	}
	return a.String()
}

// IsLoopback reports whether the host's very name stands for this machine.
func (a Address) IsLoopback() bool {
	ip, _ := netip.ParseAddr(a.Host)
	return ip.IsLoopback() || ip.IsUnspecified() || a.Host == "localhost" || strings.HasSuffix(a.Host, ".localhost")
}

// IsPublic reports whether ip lies on the internet at large.
func IsPublic(ip netip.Addr) bool {
	ip = ip.Unmap().WithZone("")
	if netip.MustParsePrefix("64:ff9b::/96").Contains(ip) { // a gateway to the IPv4 address at its end
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	thisNetwork := netip.MustParsePrefix("0.0.0.0/8")
	carriersAndVPNs := netip.MustParsePrefix("100.64.0.0/10")
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && !thisNetwork.Contains(ip) && !carriersAndVPNs.Contains(ip)
}

// The ports of a rule that are no single number.
const (
	webPorts = 0 // 80 and 443
	anyPort  = -1
)

var errNoHost = errors.New("it is no host name or address")

func split(s string) (host string, port int, err error) {
	host = strings.ToLower(s)
	var number string
	hasPort := false
	if inner, bracketed := strings.CutPrefix(host, "["); bracketed {
		host, number, bracketed = strings.Cut(inner, "]")
		number, hasPort = strings.CutPrefix(number, ":")
		if !bracketed || number != "" && !hasPort {
			return "", 0, errNoHost
		}
	} else if strings.Count(host, ":") == 1 {
		host, number, hasPort = strings.Cut(host, ":")
	}
	host = strings.TrimSuffix(host, ".")
	if ip, err := netip.ParseAddr(host); err == nil {
		host = ip.Unmap().String()
	}
	switch {
	case !hasPort:
		return host, webPorts, nil
	case number == "*":
		return host, anyPort, nil
	}
	parsed, err := strconv.ParseUint(number, 10, 16)
	if err != nil || parsed == 0 {
		return "", 0, errors.New("its port is not a number from 1 to 65535")
	}
	return host, int(parsed), nil
}

func isHost(s string) bool {
	if ip, err := netip.ParseAddr(s); err == nil {
		return ip.Zone() == ""
	}
	for label := range strings.SplitSeq(s, ".") {
		if label == "" || label[0] == '-' || len(label) > 63 || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			return false
		}
	}
	return len(s) <= 253
}

// A rule is one entry of a list.
type rule struct {
	// Address has a name, which may start with "*.", unless the rule has a range.
	Address
	addresses netip.Prefix
}

func parseRule(entry string) (r rule, err error) {
	r.Host, r.Port, err = split(entry)
	if err != nil {
		return r, err
	}
	if ip, err := netip.ParseAddr(r.Host); err == nil {
		r.addresses = netip.PrefixFrom(ip, ip.BitLen())
	} else if strings.Contains(r.Host, "/") {
		r.addresses, _ = netip.ParsePrefix(r.Host)
	}
	switch {
	case r.IsLoopback() && r.Port == webPorts:
		return r, errors.New("this machine's own address needs a port, as in localhost:5432")
	case !r.addresses.IsValid() && !isHost(strings.TrimPrefix(r.Host, "*.")):
		return r, errNoHost
	}
	return r, nil
}

// Check returns why entry cannot be in a [List], or nil.
func Check(entry string) error {
	if entry == Everything {
		return nil
	}
	_, err := parseRule(entry)
	if err == nil {
		return nil
	}
	if inURL := InText(entry); len(inURL) > 0 {
		return diag.Hint(fmt.Errorf("cannot connect to %q: it is a URL", entry), "give its host alone: %s", inURL[0].Entry())
	}
	return diag.Hint(fmt.Errorf("cannot connect to %q: %w", entry, err), "write NAME, *.NAME, NAME:PORT, an IP address or range, or * for everything")
}

func (r rule) hasHost(a Address) bool {
	ip, _ := netip.ParseAddr(a.Host)
	switch parent, isWildcard := strings.CutPrefix(r.Host, "*"); {
	case a.IsLoopback():
		return r.IsLoopback()
	case r.addresses.IsValid():
		return r.addresses.Contains(ip)
	case isWildcard:
		return strings.HasSuffix(a.Host, parent) && !ip.IsValid()
	}
	return r.Host == a.Host
}

func (r rule) hasPort(port int) bool {
	return r.Port == port || r.Port == anyPort || r.Port == webPorts && (port == 80 || port == 443)
}

// A List holds entries that pass [Check]. Any other allows nothing.
type List []string

// ListOf returns the list that allows just those addresses.
func ListOf(addresses []Address) (l List) {
	for _, address := range addresses {
		if !slices.Contains(l, address.String()) {
			l = append(l, address.String())
		}
	}
	return l
}

// IsOpen reports whether the list allows everything.
func (l List) IsOpen() bool { return slices.Contains(l, Everything) }

func (l List) rules() (rules []rule) {
	for _, entry := range l {
		if r, err := parseRule(entry); err == nil {
			rules = append(rules, r)
		}
	}
	return rules
}

// Allows reports whether an entry matches a. One without a port matches 80 and 443.
func (l List) Allows(a Address) bool {
	return l.IsOpen() || slices.ContainsFunc(l.rules(), func(r rule) bool { return r.hasHost(a) && r.hasPort(a.Port) })
}

// Vouches reports whether an allowed name may lead to an address that is not
// public. For that the list must hold the address itself, with that port or none.
func (l List) Vouches(a Address) bool {
	return l.IsOpen() || slices.ContainsFunc(l.rules(), func(r rule) bool { return r.hasHost(a) && (r.hasPort(a.Port) || r.Port == webPorts) })
}

// Loopback returns the entries that name one port of this machine's loopback.
func (l List) Loopback() (addresses []Address) {
	for _, r := range l.rules() {
		if r.IsLoopback() && r.Port > 0 && !slices.ContainsFunc(addresses, func(a Address) bool { return a.Port == r.Port }) {
			addresses = append(addresses, r.Address)
		}
	}
	return addresses
}
