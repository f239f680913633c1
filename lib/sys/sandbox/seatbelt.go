package sandbox

import (
	"fmt"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
)

const seatbeltProgram = "/usr/bin/sandbox-exec"

// Apple Events and lsopen stay denied, since they start programs outside.
const seatbeltBase = `(version 1)
(deny default)
(allow process-fork process-exec)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty file-read-metadata user-preference-read)
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.system.logger") (global-name "com.apple.logd") (global-name "com.apple.system.notification_center")
  (global-name "com.apple.bsd.dirhelper") (global-name "com.apple.cfprefsd.daemon") (global-name "com.apple.cfprefsd.agent"))
(allow file-read*)
(allow file-write-data file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (literal "/dev/ptmx") (literal "/dev/dtracehelper")
  (subpath "/dev/fd") (regex #"^/dev/ttys[0-9]+$"))
(allow system-socket (socket-domain AF_UNIX))
`

const seatbeltNetwork = `(allow system-socket)
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip "*:*"))
(allow mach-lookup
  (global-name "com.apple.trustd.agent") (global-name "com.apple.SecurityServer") (global-name "com.apple.networkd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration") (global-name "com.apple.SystemConfiguration.configd"))
`

// seatbeltArguments gives the arguments of /usr/bin/sandbox-exec. The last rule
// that matches wins, and every path is a parameter, never part of the text.
func (p *Policy) seatbeltArguments() []string {
	var profile strings.Builder
	var paths []string
	param := func(path string) string {
		if !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
		return fmt.Sprintf(`(param "P%d")`, slices.Index(paths, path))
	}
	// As a literal too, or a missing path could be made.
	say := func(rule, path string) {
		fmt.Fprintf(&profile, "(%s (literal %s) (subpath %[2]s))\n", rule, param(path))
	}
	profile.WriteString(seatbeltBase)
	if !p.options.NoNetwork {
		profile.WriteString(seatbeltNetwork)
	}
	var fixed []string
	for _, r := range p.rules {
		switch r.access {
		case Writable:
			say("allow file-read* file-write* network-bind network-outbound", r.path)
			fixed = append(fixed, r.path)
		case ReadOnly:
			say("allow file-read*", r.path)
			say("deny file-write*", r.path)
		case Hidden:
			say("deny file-read* file-write* network-outbound", r.path)
			// What is shown inside it can be reached only through it.
			fmt.Fprintf(&profile, "(allow file-read-metadata (require-all (subpath %s) (vnode-type DIRECTORY)))\n", param(r.path))
		}
		if r.view {
			fmt.Fprintf(&profile, "(allow file-read* (literal %s))\n", param(r.path))
		}
		if above := p.above(r); above.access == Writable {
			fixed = append(fixed, between(above.path, r.path)...)
		}
	}
	for _, path := range fixed { // or it could be renamed, and the path built again
		fmt.Fprintf(&profile, "(deny file-write-unlink (literal %s))\n", param(path))
	}
	for _, link := range p.links {
		fmt.Fprintf(&profile, "(deny file-write* (literal %s))\n", param(link))
	}
	if p.options.Calls != "" {
		say("allow file-read* network-outbound", disk.Resolve(p.options.Calls))
	}
	args := []string{"-p", profile.String()}
	for i, path := range paths {
		args = append(args, fmt.Sprintf("-DP%d=%s", i, path))
	}
	return args
}
