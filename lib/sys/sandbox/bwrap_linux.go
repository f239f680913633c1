package sandbox

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/loopback"
	"termlings/lib/sys/proc"
)

const searchOnly = unix.O_PATH

func backendNamed(name string) backend {
	switch name {
	case "bwrap":
		return bubblewrap{}
	case "landlock":
		return landlock{}
	}
	return nil
}

type bubblewrap struct{}

func (bubblewrap) program(p *Policy) (string, error) {
	if program, found := p.LookTrusted("bwrap"); found {
		return program, nil
	}
	if path, err := exec.LookPath("bwrap"); err == nil {
		return "", diag.Hint(fmt.Errorf("the command could replace %s", path), "make less writable, or add --protect %s", filepath.Dir(disk.Resolve(path)))
	}
	return "", diag.Hint(errors.New("it is not installed"), "install the package bubblewrap")
}

func (b bubblewrap) describe(p *Policy) (Report, error) {
	program, err := b.program(p)
	if err != nil {
		return Report{}, err
	}
	r := Report{Argv: append([]string{program}, p.bwrapArguments(true)...)}
	missing := p.paths(func(r rule) bool { return !r.exists && r.access == Hidden && p.above(r).access != Hidden })
	if len(missing) > 0 {
		r.Remarks = append(r.Remarks, Gap{"missing", "a hidden path that does not exist yet is seen once it does", missing})
	}
	if len(p.executed) > 0 {
		r.Remarks = append(r.Remarks, Gap{"undone", "a protected path that is missing, or is removed or replaced meanwhile, can be written, and is put back at once",
			p.paths(func(r rule) bool { return !r.exists && r.access == ReadOnly })})
	}
	return r, nil
}

// bwrapArguments builds an empty root up, each mount covering those above it. It can leave
// some to [mounts.makeLoose].
func (p *Policy) bwrapArguments(withLoose bool) []string {
	args := []string{"--unshare-user", "--unshare-pid", "--unshare-ipc", "--die-with-parent", "--new-session", "--cap-drop", "ALL"}
	if !p.options.HasHostNetwork() {
		args = append(args, "--unshare-net")
	}
	var sealed, pinned []string
	switch p.accessOf("/") {
	case Writable:
		args = append(args, "--bind", "/", "/")
	case ReadOnly:
		args = append(args, "--ro-bind", "/", "/")
	default:
		sealed = []string{"/"}
	}
	args = append(args, "--dev", "/dev", "--proc", "/proc")
	privateTemp := p.ruleFor(hostTemp).path != hostTemp
	if privateTemp && p.options.Temp != "" {
		args = append(args, "--bind", p.options.Temp, hostTemp)
	} else if privateTemp {
		args = append(args, "--tmpfs", hostTemp)
	}
	for _, r := range p.rules {
		above := p.above(r)
		if privateTemp && within(hostTemp, r.path) && !within(hostTemp, above.path) {
			above = rule{access: Hidden}
		}
		if r.path == "/" || !r.exists || r.access == above.access && !r.view {
			continue
		}
		isLeftOut := func(path string) bool { return !withLoose && above.access == Writable && p.isLooseMount(path) }
		// A folder in between could be renamed, and the path built again.
		for _, dir := range between(above.path, r.path) {
			if above.access == Writable && !slices.Contains(pinned, dir) && !isLeftOut(dir) {
				args = append(args, "--bind", dir, dir)
				pinned = append(pinned, dir)
			}
		}
		switch {
		case isLeftOut(r.path):
		case r.link != "" && above.access == Hidden:
			args = append(args, "--symlink", r.link, r.path)
		case r.link != "":
		case r.access == Writable:
			args = append(args, "--bind", r.path, r.path)
		case r.access == ReadOnly:
			args = append(args, "--ro-bind-try", r.path, r.path)
		case r.isDir:
			args = append(args, "--tmpfs", r.path)
			sealed = append(sealed, r.path)
		default:
			args = append(args, "--ro-bind", os.DevNull, r.path)
		}
	}
	if p.view != "" && disk.Exists(p.options.Calls) {
		args = append(args, "--ro-bind", p.options.Calls, filepath.Join(p.view, p.defaults.View.Calls))
	}
	for _, path := range sealed {
		args = append(args, "--remount-ro", path)
	}
	return append(args, "--chdir", p.dir)
}

// privateProxyPort is the proxy's port on a loopback of the sandbox's own.
const privateProxyPort = 61080

// The descriptors that bwrap is given.
const (
	statusFD    = "3"
	holdFD      = "4"
	stageFD     = 5
	variablesFD = "6"
	filterFD    = "7"
)

func (b bubblewrap) run(p *Policy, j *job) (status int, err error) {
	mounts := p.mountsNow()
	defer mounts.release()
	program, err := b.program(p)
	if err != nil {
		return 0, err
	}
	// The guard's listener goes in last, or it would have to answer bwrap's own hundreds of calls.
	guarded := p.needsGuard(j) && auditArch() != 0 && canListenSteadily()
	watched := interest{Writes: true, Dirs: mounts.liftsAny("/")}
	leavesLoose := guarded && mounts.liftsAny("/")
	argv := append([]string{program}, p.bwrapArguments(!leavesLoose)...)
	argv = append(argv, "--json-status-fd", statusFD, "--args", variablesFD, "--block-fd", holdFD)
	proxyPort := privateProxyPort
	if p.options.HasHostNetwork() {
		if proxyPort, err = j.openGateway(loopback.Loopback{}); err != nil {
			return 0, err
		}
	}
	// bwrap itself runs on the host, where a variable such as LD_PRELOAD must not act.
	var variables strings.Builder
	for _, variable := range withProxyPort(p.environ("bwrap", hostTemp), proxyPort) {
		key, value, _ := strings.Cut(variable, "=")
		variables.WriteString("--setenv\x00" + key + "\x00" + value + "\x00")
	}
	inputs := [][]byte{[]byte(variables.String())}
	// Confined code can take over bwrap's first process, for which nobody listens. So those calls fail there.
	var unheard []unix.SockFilter
	if guarded {
		unheard = watched.cases()
	}
	if filter := baseFilter(unheard); filter != nil {
		argv = append(argv, "--seccomp", filterFD)
		inputs = append(inputs, encodeFilter(filter))
	}
	for path, content := range p.standIns() {
		if i := slices.Index(argv, disk.Resolve(path)); i >= 2 && argv[i-1] == os.DevNull {
			const firstInput = 6
			argv[i-2], argv[i-1] = "--ro-bind-data", strconv.Itoa(firstInput+len(inputs))
			inputs = append(inputs, content)
		}
	}
	argv = append(argv, "--")
	if j.terminal || guarded {
		stage, err := stageCommand(stage{Terminal: j.terminal, Guarded: guarded, Interest: watched})
		if err != nil {
			return 0, err
		}
		argv = append(argv, stage...)
	}
	if j.signals != nil { // its init comes to us, to be waited for
		unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	}
	// Bwrap waits for a byte on this socket, and the stage answers on it and waits for another.
	sockets, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(sockets[0])
	held := os.NewFile(uintptr(sockets[1]), "socket")
	more := []*os.File{held, nil}
	if guarded {
		more[1] = held
	}
	pid, statuses, endThread, err := startOnThread(append(argv, withProxyPort(j.argv, proxyPort)...), j.streams, more, inputs)
	held.Close()
	defer endThread()
	if err != nil {
		return 0, notStarted{err}
	}
	defer statuses.Close()
	accounts := bufio.NewReader(statuses)
	initPID := nextAccount(accounts).Init
	// bwrap makes its mounts meanwhile, and then waits.
	if !p.options.HasHostNetwork() && j.gateway != nil && initPID > 0 {
		if err := openGatewayIn(initPID, j.gateway); err != nil {
			syscall.Kill(initPID, syscall.SIGKILL)
			awaitBwrap(pid, initPID, accounts, j)
			return 0, notStarted{err}
		}
	}
	guard := p.newGuard(j, mounts.prevents)
	unix.Sendto(sockets[0], []byte{1}, unix.MSG_NOSIGNAL, nil)
	if guarded {
		listener, err := receiveDescriptors(sockets[0], 1)
		mounts.init = initPID
		mounts.makeLoose()
		unix.Sendto(sockets[0], []byte{1}, unix.MSG_NOSIGNAL, nil)
		if err == nil {
			writes := guard.followWrites()
			writes.mounts = mounts
			writes.deputy = p.startDeputy(j, "/proc/"+strconv.Itoa(initPID)+"/root", none)
			go func() {
				defer writes.deputy.stop()
				serveCalls(listener[0], func(c *call) { writes.during(c, func() reply { return proceed }) })
			}()
		}
	}
	if guard != nil && guard.writes == nil {
		guard.assumeWrites()
	}
	defer guard.start(func() { syscall.Kill(pid, syscall.SIGKILL) })()
	status, err = awaitBwrap(pid, initPID, accounts, j)
	if errors.As(err, new(notStarted)) && mounts.isAnyReplaced() {
		err = notStarted{errReplaced}
	}
	return status, err
}

func openGatewayIn(pid int, gateway Gateway) error {
	namespace, err := os.Open("/proc/" + strconv.Itoa(pid) + "/ns/net")
	if err == nil {
		_, err = gateway.Open(loopback.Loopback{Namespace: namespace}, privateProxyPort)
	}
	return err
}

// startOnThread starts bwrap from a thread of its own, with which bwrap dies.
func startOnThread(argv []string, streams [3]*os.File, more []*os.File, inputs [][]byte) (pid int, statuses *os.File, end func(), err error) {
	started, ended := make(chan struct{}), make(chan struct{})
	go func() {
		runtime.LockOSThread() // for good, so that the thread ends with this function
		pid, statuses, err = startBwrap(argv, streams, more, inputs)
		close(started)
		<-ended
	}()
	<-started
	return pid, statuses, sync.OnceFunc(func() { close(ended) }), err
}

func startBwrap(argv []string, streams [3]*os.File, more []*os.File, inputs [][]byte) (pid int, statuses *os.File, err error) {
	statuses, statusWriter, err := os.Pipe()
	if err != nil {
		return 0, nil, err
	}
	defer statusWriter.Close()
	files := slices.Concat(streams[:], []*os.File{statusWriter}, more)
	for _, input := range inputs {
		reader, writer, err := os.Pipe()
		if err != nil {
			statuses.Close()
			return 0, nil, err
		}
		defer reader.Close()
		go func() {
			writer.Write(input)
			writer.Close()
		}()
		files = append(files, reader)
	}
	pid, err = proc.StartBare(argv, nil, files, syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL})
	if err != nil {
		statuses.Close()
	}
	return pid, statuses, err
}

// An account is a line of bwrap's status, which is needed since its own failures
// also exit with 1.
type account struct {
	Init int  `json:"child-pid"`
	Exit *int `json:"exit-code"`
}

func nextAccount(accounts *bufio.Reader) (a account) {
	line, _ := accounts.ReadBytes('\n')
	jsonx.Unmarshal(line, &a)
	return a
}

func awaitBwrap(pid, initPID int, accounts *bufio.Reader, j *job) (int, error) {
	stop := j.relay(func(signal syscall.Signal) { signalCommand(initPID, signal) })
	status, err := reap(pid)
	stop()
	if err != nil {
		return 0, err
	}
	// The namespace's init ends only after every other process in it.
	if initPID > 0 {
		reap(initPID)
	}
	switch exit := nextAccount(accounts).Exit; {
	case exit != nil:
		return *exit, nil
	case status.Signaled():
		return 128 + int(status.Signal()), nil
	}
	return 0, notStarted{diag.Hint(errors.New("it does not start"), "%s", namespaceAdvice())}
}

func reap(pid int) (status syscall.WaitStatus, err error) {
	for {
		if _, err = syscall.Wait4(pid, &status, 0, nil); err != syscall.EINTR {
			return status, err
		}
	}
}

// signalCommand signals the group of the first process that init started, which
// may take a moment to exist.
func signalCommand(initPID int, signal syscall.Signal) {
	for range 200 {
		if children := proc.Children(initPID); initPID > 0 && len(children) > 0 {
			if group, err := syscall.Getpgid(children[0]); err == nil && group > 1 {
				syscall.Kill(-group, signal)
			}
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func namespaceAdvice() string {
	setting := func(path string) string {
		value, _ := os.ReadFile("/proc/sys/" + path)
		return strings.TrimSpace(string(value))
	}
	switch {
	case setting("kernel/apparmor_restrict_unprivileged_userns") == "1":
		return "AppArmor forbids user namespaces; give bwrap a profile that grants userns, as termlings-security(7) shows"
	case setting("user/max_user_namespaces") == "0":
		return "user namespaces are off; raise the sysctl user.max_user_namespaces"
	case setting("kernel/unprivileged_userns_clone") == "0":
		return "user namespaces are off; set the sysctl kernel.unprivileged_userns_clone to 1"
	}
	return "bubblewrap 0.4 or later needs user namespaces and a fresh /proc, which containers and other sandboxes often forbid"
}
