package serve

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"termlings/cmd/proxy/internal/netlog"
	"termlings/lib/app/requests"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/hosts"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// A permit says why a sandbox may reach an address.
type permit struct {
	why string
	// private lets the name lead to an address that is not public.
	private bool
	// forPackages is set for a package manager's host.
	forPackages bool
	list        hosts.List
}

// A refusal names the entry that the list lacks.
type refusal struct {
	entry string
	why   string
}

func (r *refusal) Error() string { return r.why }

// judge resolves no name, since a question to DNS would itself carry words out.
func (p *proxy) judge(address hosts.Address) (permit, error) {
	list := p.Now()
	_, notAnIP := netip.ParseAddr(address.Host)
	switch {
	case p.Runtime.Hosts.Allows(address):
		return permit{why: "its model", private: true}, nil
	case p.Needs.Own.Allows(address):
		return permit{why: "in your settings or remotes", private: true, forPackages: true}, nil
	case list.Allows(address) && (notAnIP == nil || address.IsLoopback()):
		return permit{why: "on its list", private: true}, nil
	case list.Allows(address):
		return permit{why: "on its list", list: list}, nil
	case p.Needs.Project.Allows(address):
		return permit{why: "in the project's settings", forPackages: true, list: list}, nil
	}
	wasUsed := func(registry hosts.Address) bool {
		_, used := p.used.Load(registry)
		return used || registry.IsLoopback()
	}
	if p.App == "" && !address.IsLoopback() && !p.Runtime.Optional.Allows(address) {
		if program := p.registries.Needs(address, wasUsed); program != "" {
			return permit{why: "a registry of " + program, private: true, forPackages: true}, nil
		}
	}
	return permit{}, &refusal{address.Entry(), address.Entry() + " is not on this sandbox's list of hosts"}
}

// check is for each address that an allowed name resolves to.
func (permit permit) check(name hosts.Address, ip netip.Addr) error {
	address := hosts.Address{Host: ip.Unmap().WithZone("").String(), Port: name.Port}
	if permit.private || permit.list.Vouches(address) || hosts.IsPublic(ip) && !isOwnAddress(ip) {
		return nil
	}
	return &refusal{address.Entry(), fmt.Sprintf("%s leads to %s, which is not a public address and is not on this sandbox's list", name.Host, address.Host)}
}

// isOwnAddress finds this machine's public addresses, at which its servers answer with no firewall between.
func isOwnAddress(ip netip.Addr) bool {
	own, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(own, func(address net.Addr) bool {
		network, isIP := address.(*net.IPNet)
		return isIP && network.IP.Equal(ip.AsSlice())
	})
}

// record logs how a connection went. It returns what to tell the caller of a failure.
func (p *proxy) record(address hosts.Address, why string, err error) (message string) {
	entry := netlog.Entry{Agent: p.Agent, Dir: p.Dir, Host: address.Host, Port: address.Port, Outcome: netlog.Reached, Why: why}
	var refused *refusal
	switch {
	case err == nil:
		p.used.Store(address, true)
	case errors.As(err, &refused):
		entry.Outcome = netlog.Refused
		entry.Why = refused.why
		if p.isOptional(address) {
			entry.Why = "not on its list; its runtime tries this host by itself, so you were not asked"
		}
		message = refused.why + "; " + p.nextStep(address, refused)
	default:
		entry.Outcome = netlog.Failed
		entry.Why = err.Error()
		message = fmt.Sprintf("cannot reach %s: %v", address, err)
	}
	// Few programs show a proxy's words, so they go to standard error too.
	if isNew := p.log.Add(entry); isNew && refused != nil && (p.Agent == "" || p.Attended) {
		diag.Notef("%s", message)
	}
	return "termlings: " + message
}

// isOptional reports whether the runtime tries an address by itself, and does without.
func (p *proxy) isOptional(address hosts.Address) bool {
	return p.Runtime.Optional.Allows(address) || p.Runtime.TriesRegistry && strings.HasPrefix(address.Host, "registry.")
}

// nextStep asks the operator on an agent's behalf, and says how things stand.
func (p *proxy) nextStep(address hosts.Address, refused *refusal) string {
	if p.App != "" {
		return fmt.Sprintf("the operator can add it to \"hosts\" in the manifest of the %s app", p.App)
	}
	if p.Agent == "" {
		if _, _, found := workspace.CheckoutAt(p.Dir); found { // a check or a set-up, whose flags nobody chooses
			return "the operator allows it with: termlings allow connect " + text.Quote(refused.entry)
		}
		return sandbox.ConnectHint(refused.entry)
	}
	howToAsk := fmt.Sprintf("ask with: termlings request access connect %s 'what for'", text.Quote(refused.entry))
	agent, err := roster.Read(p.Workspace, roster.Agent, p.Agent)
	if err != nil || p.isOptional(address) {
		return howToAsk
	}
	reason := "It has just tried."
	if refused.entry != address.Entry() {
		reason = "It has just tried " + address.Host + ", which leads there."
	}
	switch request, err := requests.AskAfterRefusal(p.Workspace, roster.Caller{Member: agent, Session: p.Session}, refused.entry, reason); {
	case err != nil:
		return fmt.Sprintf("the operator was not asked (%v); %s", err, howToAsk)
	case request.Status == requests.Pending && p.Attended:
		return fmt.Sprintf("the operator has been asked (%s), or allows it with: termlings allow connect %s", request.ID, text.Quote(refused.entry))
	case request.Status == requests.Pending:
		return fmt.Sprintf("the operator has been asked (%s), and the answer will come as a message", request.ID)
	default:
		return fmt.Sprintf("the operator has said no (%s); if you have a new reason, %s", request.ID, howToAsk)
	}
}
