package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
)

type landlock struct{}

// The versions of Landlock's ABI that add something we use.
const (
	abiRefer    = 2
	abiTruncate = 3
	abiIoctl    = 5
	abiScopes   = 6
	abiSockets  = 9
)

const (
	accessResolveUnix = 1 << 16 // not yet in x/sys

	readRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	fileRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE |
		unix.LANDLOCK_ACCESS_FS_TRUNCATE | unix.LANDLOCK_ACCESS_FS_IOCTL_DEV | accessResolveUnix
	allRights = 1<<17 - 1
)

// landlockABI never goes by the kernel's version. TERMLINGS_LANDLOCK_ABI lowers
// it, to show how an older kernel behaves.
func landlockABI() (int, error) {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	abi := int(version)
	if limit, err := strconv.Atoi(os.Getenv("TERMLINGS_LANDLOCK_ABI")); err == nil {
		abi = min(abi, limit)
	}
	switch {
	case errno == unix.EOPNOTSUPP:
		return 0, diag.Hint(errors.New("it is switched off in this kernel"), "add landlock to the kernel's lsm= parameter, or install bubblewrap")
	case errno != 0 || abi < 1:
		return 0, diag.Hint(errors.New("this kernel does not offer it"), "install bubblewrap, or use Linux 5.13 or later")
	case baseFilter() == nil:
		return 0, diag.Hint(errors.New("there is no seccomp filter for this processor"), "install bubblewrap")
	}
	return abi, nil
}

func (landlock) describe(p *Policy) (Report, error) {
	abi, err := landlockABI()
	r := Report{LandlockABI: abi}
	gap := func(id, what string, paths []string) {
		if len(paths) > 0 {
			r.Unenforced = append(r.Unenforced, Gap{id, what, paths})
		}
	}
	gap("protect", "protected paths in a writable folder can be written, and are put back only afterwards",
		p.paths(func(r rule) bool { return (r.access == ReadOnly || r.view) && p.inWritable(r) && !p.above(r).view }))
	exposed := p.paths(func(r rule) bool { return r.access == Hidden && !r.view && p.inWritable(r) })
	if p.view != "" && p.inWritable(rule{path: p.view}) {
		exposed = append(exposed, p.privateFiles()...)
	}
	gap("hide", "hidden paths in a writable folder stay readable", exposed)
	if abi < abiTruncate {
		r.Unenforced = append(r.Unenforced, Gap{ID: "truncate", What: "files outside can be truncated"})
	}
	r.Remarks = []Gap{
		{ID: "metadata", What: "a file outside can be asked for by name, to learn its size or change its times"},
		{ID: "processes", What: "the command lines of other processes can be read"},
	}
	return r, err
}

func (landlock) run(p *Policy, j *job) (int, error) {
	abi, err := landlockABI()
	if err != nil {
		return 0, err
	}
	p, removeTemp, err := p.withTemp()
	if err != nil {
		return 0, err
	}
	defer removeTemp()
	b := &broker{policy: p, standIns: p.standIns(), gateway: j.gateway}
	if !p.options.HasHostNetwork() {
		b.inside.Owner = os.Getpid()
	}
	if b.proxyPort, err = j.openGateway(b.inside); err != nil {
		return 0, err
	}
	guard := p.newGuard(j, func(string) bool { return false })
	if guard != nil {
		b.writes = guard.followWrites()
	}
	handOver, err := listenForStage()
	if err != nil {
		return 0, err
	}
	defer handOver.close()
	s := p.landlockStage()
	s.Broker = handOver.address
	s.Interest = interest{ABI: abi, Writes: guard != nil, Opens: b.standIns != nil, Sockets: !p.options.HasHostNetwork()}
	argv, err := stageCommand(s)
	if err != nil {
		return 0, err
	}
	return p.supervised("landlock", j, argv, b.proxyPort, guard, func(pid int) {
		b.supervisor = procField("/proc/"+strconv.Itoa(pid)+"/status", "PPid")
		descriptors, err := handOver.receive(pid)
		if err != nil {
			return
		}
		listener, ruleset := descriptors[0], descriptors[1]
		if guard != nil && canListenSteadily() {
			b.writes.deputy = p.startDeputy(j, "/", ruleset)
			defer b.writes.deputy.stop()
		}
		unix.Close(ruleset)
		serveCalls(listener, b.handle)
	})
}

// standIns returns those for files that a program would find by walking up from
// the work tree. Under Landlock it sees them, and fails when it cannot open one.
func (p *Policy) standIns() map[string][]byte {
	if p.defaults.StandIns == nil {
		return nil
	}
	standIns := p.defaults.StandIns()
	maps.DeleteFunc(standIns, func(path string, _ []byte) bool { return p.accessOf(disk.Resolve(path)) != Hidden })
	if len(standIns) == 0 {
		return nil
	}
	return standIns
}

func (p *Policy) landlockStage() stage {
	s := stage{Read: []string{"/proc"}}
	for _, r := range p.rules {
		switch {
		case r.access == Hidden && !p.inWritable(r):
			s.Hide = append(s.Hide, r.path)
		case !r.exists:
		case r.access == Writable:
			s.Write = append(s.Write, r.path)
		case r.access == ReadOnly && p.above(r).access == Hidden:
			s.Read = append(s.Read, r.path)
		}
	}
	if p.accessOf("/dev") != Hidden { // the user's terminals are there
		s.Hide = append(s.Hide, "/dev")
	}
	if p.options.Calls != "" {
		s.Connect = []string{p.options.Calls}
	}
	return s
}

// A ruleset can only grant, so a hidden path within a readable one is kept out by
// granting what lies beside it and beside each folder above it.
type ruleset struct {
	fd      int
	handled uint64
	hidden  []string
}

// restrict confines the calling thread.
func (s stage) restrict() error {
	attributes := unix.LandlockRulesetAttr{Access_fs: allRights}
	for right, since := range map[uint64]int{
		unix.LANDLOCK_ACCESS_FS_REFER: abiRefer, unix.LANDLOCK_ACCESS_FS_TRUNCATE: abiTruncate,
		unix.LANDLOCK_ACCESS_FS_IOCTL_DEV: abiIoctl, accessResolveUnix: abiSockets,
	} {
		if s.Interest.ABI < since {
			attributes.Access_fs &^= right
		}
	}
	if s.Interest.ABI >= abiScopes {
		attributes.Scoped = unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | unix.LANDLOCK_SCOPE_SIGNAL
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attributes)), unsafe.Sizeof(attributes), 0)
	if errno != 0 {
		return fmt.Errorf("make a Landlock ruleset: %w", errno)
	}
	defer unix.Close(int(fd))
	if err := s.grantAll(ruleset{int(fd), attributes.Access_fs, s.Hide}); err != nil {
		return err
	}
	broker, err := dialBroker(s.Broker)
	if err != nil {
		return err
	}
	defer unix.Close(broker)
	if err := dropPrivileges(); err != nil {
		return err
	}
	if err := enterRuleset(int(fd)); err != nil {
		return err
	}
	for _, filter := range []program{baseFilter(), withoutNamespacesFilter(s.Interest)} {
		if _, err := installFilter(filter, 0); err != nil {
			return err
		}
	}
	listener, err := s.Interest.listen()
	if err != nil {
		return diag.Hint(err, "Landlock needs seccomp notification, which another sandbox around this one may be using; install bubblewrap")
	}
	defer unix.Close(listener)
	return unix.Sendmsg(broker, []byte{0}, unix.UnixRights(listener, int(fd)), nil, 0)
}

func enterRuleset(fd int) error {
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(fd), 0, 0); errno != 0 {
		return fmt.Errorf("enter the Landlock ruleset: %w", errno)
	}
	return nil
}

func (s stage) grantAll(r ruleset) error {
	const writeRights = allRights &^ (unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK | unix.LANDLOCK_ACCESS_FS_MAKE_CHAR)
	var errs []error
	for _, path := range s.Read {
		errs = append(errs, r.grantAround(path))
	}
	for _, path := range s.Write {
		errs = append(errs, r.grant(path, writeRights))
	}
	for _, path := range s.Connect {
		errs = append(errs, r.grant(path, accessResolveUnix))
	}
	for device := range strings.FieldsSeq("null zero full random urandom tty ptmx pts/ptmx") {
		errs = append(errs, r.grant("/dev/"+device, fileRights&^accessResolveUnix))
	}
	// /dev/stdout opens the file behind the stream again.
	for fd, rights := range []uint64{unix.LANDLOCK_ACCESS_FS_READ_FILE, streamRights, streamRights} {
		var info unix.Stat_t
		if term.IsTerminal(fd) {
			r.add(fd, fileRights&^accessResolveUnix)
		} else if unix.Fstat(fd, &info) == nil && info.Mode&unix.S_IFMT == unix.S_IFREG {
			r.add(fd, rights) // not every file can have a rule, and then it needs none
		}
	}
	return errors.Join(errs...)
}

const streamRights = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE

func (r ruleset) grantAround(path string) error {
	if slices.Contains(r.hidden, path) {
		return nil
	}
	if !slices.ContainsFunc(r.hidden, func(hidden string) bool { return within(path, hidden) }) {
		return r.grant(path, readRights)
	}
	if err := r.grant(path, unix.LANDLOCK_ACCESS_FS_READ_DIR); err != nil {
		return err
	}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if err := r.grantAround(filepath.Join(path, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// grant passes over a link, and what cannot be opened.
func (r ruleset) grant(path string, rights uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	var info unix.Stat_t
	if unix.Fstat(fd, &info) != nil || info.Mode&unix.S_IFMT == unix.S_IFLNK {
		return nil
	}
	if info.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	if err := r.add(fd, rights); err != nil && err != unix.EBADFD {
		return fmt.Errorf("grant %s: %w", path, err)
	}
	return nil
}

func (r ruleset) add(fd int, rights uint64) error {
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights & r.handled, Parent_fd: int32(fd)}
	if rule.Allowed_access == 0 {
		return nil
	}
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(r.fd), unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// dropPrivileges takes root's capabilities, and with no_new_privs keeps exec
// from giving them back.
func dropPrivileges() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("set no_new_privs: %w", err)
	}
	for capability := uintptr(0); unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0) == nil; capability++ {
	}
	if err := (capabilities{}).set(); err != nil {
		return fmt.Errorf("drop capabilities: %w", err)
	}
	return nil
}

// inWritable reports whether r lies in a writable folder, whatever it says itself.
func (p *Policy) inWritable(r rule) bool {
	return slices.ContainsFunc(p.rules, func(root rule) bool { return root.access == Writable && within(root.path, r.path) })
}
