package sandbox

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/xdg"
)

const seatbeltProgram = "/usr/bin/sandbox-exec"

// Apple Events and lsopen stay denied, since they start programs outside. So does
// the sysctl kern.procargs2, which holds other processes' environments. Of the
// terminals, only those that the sandbox has made carry the extension.
const seatbeltBase = `(version 1)
(deny default)
(allow process-fork process-exec)
(allow signal process-info* (target same-sandbox))
(allow ipc-posix-sem ipc-posix-shm pseudo-tty user-preference-read)
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os") (sysctl-name-prefix "net.routetable.")
  (sysctl-name "kern.argmax") (sysctl-name "kern.boottime") (sysctl-name "kern.hostname") (sysctl-name "kern.version")
  (sysctl-name "kern.maxfiles") (sysctl-name "kern.maxfilesperproc") (sysctl-name "kern.maxproc") (sysctl-name "kern.ngroups")
  (sysctl-name "kern.secure_kernel") (sysctl-name "kern.usrstack64") (sysctl-name "kern.ipc.somaxconn") (sysctl-name "vm.loadavg")
  (sysctl-name "sysctl.proc_cputype") (sysctl-name "sysctl.proc_translated") (sysctl-name "security.mac.lockdown_mode_state"))
(allow sysctl-write (sysctl-name "kern.grade_cputype"))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.system.logger") (global-name "com.apple.logd") (global-name "com.apple.system.notification_center")
  (global-name "com.apple.bsd.dirhelper") (global-name "com.apple.cfprefsd.daemon") (global-name "com.apple.cfprefsd.agent")
  (global-name "com.apple.FSEvents") (global-name "com.apple.PowerManagement.control"))
(allow file-read* (literal "/") (literal "/dev") (literal "/dev/random") (literal "/dev/urandom") (literal "/dev/autofs_nowait"))
(allow file-read-metadata (literal "/tmp") (literal "/var") (literal "/etc") (regex #"^/dev/[^/]+$")
  (require-all (subpath "/private/var/folders") (vnode-type DIRECTORY)))
(allow file-read* file-write-data file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (literal "/dev/ptmx") (literal "/dev/dtracehelper") (subpath "/dev/fd")
  (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
(allow file-ioctl (regex #"^/dev/ttys[0-9]+$"))
(allow system-socket (socket-domain AF_UNIX))
`

const seatbeltHostNetwork = `(allow system-socket)
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip "*:*"))
(allow mach-lookup
  (global-name "com.apple.trustd.agent") (global-name "com.apple.ocspd") (global-name "com.apple.networkd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration") (global-name "com.apple.SystemConfiguration.configd"))
`

// A profile cannot tell the sandbox's servers from the host's. Go and others check
// certificates through trustd.
const seatbeltLoopback = `(allow system-socket)
(allow network-outbound (remote ip "localhost:*"))
(allow network-bind (local ip "*:*"))
(allow network-inbound (local ip "localhost:*"))
(allow mach-lookup (global-name "com.apple.trustd.agent"))
`

const seatbeltKeychain = `(allow mach-lookup (global-name "com.apple.SecurityServer"))
`

func keychains() string { return disk.Resolve(filepath.Join(xdg.Home(), "Library", "Keychains")) }

// seatbeltReport is the same on any system, so that it can be read anywhere.
func (p *Policy) seatbeltReport() Report {
	r := Report{Argv: append([]string{seatbeltProgram}, p.seatbeltArguments()...)}
	if p.accessOf(keychains()) != Hidden {
		r.Unenforced = []Gap{{"keychain", "other items of the keychain that holds the runtime's login can be read", []string{keychains()}}}
	}
	if o := p.options; !o.NoNetwork && !o.HasHostNetwork() && !slices.Contains(o.Connect, "localhost:*") {
		r.Unenforced = append(r.Unenforced, Gap{ID: "loopback", What: `every server on this machine's loopback can be reached; "connect": ["localhost:*"] accepts that`})
	}
	r.Remarks = []Gap{{ID: "shared-memory", What: "named semaphores, shared memory and the user's preferences are the host's"}}
	if refused := slices.DeleteFunc(slices.Clone(p.loose), func(path string) bool { return !disk.Exists(path) }); len(refused) > 0 {
		r.Remarks = append(r.Remarks, Gap{"fixed", "git cannot stash, clean or switch these protected paths, so do that outside", refused})
	}
	return r
}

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
	if p.options.HasHostNetwork() {
		profile.WriteString(seatbeltHostNetwork)
	} else if !p.options.NoNetwork {
		profile.WriteString(seatbeltLoopback)
	}
	if p.accessOf(keychains()) != Hidden {
		profile.WriteString(seatbeltKeychain)
	}
	var fixed, passed []string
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
		}
		if r.access != Hidden {
			passed = append(passed, between("", r.path)...)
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
	slices.Sort(passed)
	for _, dir := range slices.Compact(passed) { // what is granted is reached through these
		fmt.Fprintf(&profile, "(allow file-read-metadata (literal %s))\n", param(dir))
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
