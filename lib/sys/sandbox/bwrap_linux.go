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
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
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

func (bubblewrap) describe(p *Policy) (Report, error) {
	program, found := p.LookTrusted("bwrap")
	if !found {
		if path, err := exec.LookPath("bwrap"); err == nil {
			return Report{}, diag.Hint(fmt.Errorf("the command could replace %s", path), "make less writable, or add --protect %s", filepath.Dir(disk.Resolve(path)))
		}
		return Report{}, diag.Hint(errors.New("it is not installed"), "install the package bubblewrap")
	}
	r := Report{Argv: append([]string{program}, p.bwrapArguments()...)}
	if len(p.links) > 0 {
		r.Unenforced = []Gap{{"links", "a protected path that is a symbolic link can be replaced", p.links}}
	}
	if paths := p.creatable(); len(paths) > 0 {
		r.Unenforced = append(r.Unenforced, Gap{"missing", "a start-up file or key store that does not exist yet can be made", paths})
	}
	return r, nil
}

// creatable returns the protected and hidden paths that no mount can cover, since
// they are missing and an empty folder in their place would break other programs.
func (p *Policy) creatable() (paths []string) {
	for _, r := range p.rules {
		if !r.exists && !r.reserve && r.access != Writable && p.above(r).access == Writable && !slices.Contains(p.forbidden, r.path) {
			paths = append(paths, r.path)
		}
	}
	return paths
}

// bwrapArguments orders the mounts so that each covers those above it.
func (p *Policy) bwrapArguments() []string {
	args := []string{"--unshare-user", "--unshare-pid", "--unshare-ipc", "--die-with-parent", "--new-session", "--cap-drop", "ALL"}
	if p.options.NoNetwork {
		args = append(args, "--unshare-net")
	}
	root := "--ro-bind"
	if p.accessOf("/") == Writable {
		root = "--bind"
	}
	args = append(args, root, "/", "/", "--dev", "/dev", "--proc", "/proc")
	privateTemp := p.ruleFor(hostTemp).path != hostTemp
	if privateTemp && p.options.Temp != "" {
		args = append(args, "--bind", p.options.Temp, hostTemp)
	} else if privateTemp {
		args = append(args, "--perms", "1777", "--tmpfs", hostTemp)
	}
	var sealed, pinned []string
	for _, r := range p.rules {
		above := p.above(r)
		unseen := above.access == Hidden || privateTemp && within(hostTemp, r.path) && !within(hostTemp, above.path)
		if r.path == "/" || !r.exists && !r.reserve || r.access == Hidden && unseen && !r.view {
			continue
		}
		// A folder in between could be renamed, and the path built again.
		for _, dir := range between(above.path, r.path) {
			if above.access == Writable && r.access != Writable && !slices.Contains(pinned, dir) {
				args = append(args, "--bind", dir, dir)
				pinned = append(pinned, dir)
			}
		}
		target, linkErr := os.Readlink(r.path)
		switch {
		case linkErr == nil && unseen:
			args = append(args, "--symlink", target, r.path)
		case linkErr == nil:
		case r.access == Writable && above.access == Writable && !unseen:
		case r.access == Writable:
			args = append(args, "--bind", r.path, r.path)
		case r.access == ReadOnly:
			args = append(args, "--ro-bind", r.path, r.path)
		case r.isDir || !r.exists:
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

// The descriptors that bwrap is given.
const (
	statusFD = "3"
	filterFD = "4"
)

func (b bubblewrap) run(p *Policy, j *job) (int, error) {
	release, err := p.reserve()
	defer release()
	if err != nil {
		return 0, err
	}
	report, err := b.describe(p)
	if err != nil {
		return 0, err
	}
	argv := append(report.Argv, "--json-status-fd", statusFD)
	filter := seccompFilter(false, false)
	if filter != nil {
		argv = append(argv, "--seccomp", filterFD)
	}
	argv = append(argv, "--")
	if j.terminal {
		stage, err := stageCommand(stage{Terminal: true})
		if err != nil {
			return 0, err
		}
		argv = append(argv, stage...)
	}
	defer p.guard(j.breach)()
	// It dies with the thread that forked it, and its init comes to us to be waited for.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if j.signals != nil {
		unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	}
	pid, statuses, err := startBwrap(append(argv, j.argv...), p.environ("bwrap", hostTemp), j.streams, filter)
	if err != nil {
		return 0, notStarted{err}
	}
	defer statuses.Close()
	return awaitBwrap(pid, bufio.NewReader(statuses), j)
}

func startBwrap(argv, env []string, streams [3]*os.File, filter []unix.SockFilter) (pid int, statuses *os.File, err error) {
	statuses, statusWriter, err := os.Pipe()
	if err != nil {
		return 0, nil, err
	}
	defer statusWriter.Close()
	filterReader, filterWriter, err := os.Pipe()
	if err != nil {
		statuses.Close()
		return 0, nil, err
	}
	defer filterReader.Close()
	filterWriter.Write(encodeFilter(filter))
	filterWriter.Close()
	files := append(streams[:], statusWriter)
	if filter != nil {
		files = append(files, filterReader)
	}
	pid, err = proc.StartBare(argv, env, files, syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL})
	if err != nil {
		statuses.Close()
	}
	return pid, statuses, err
}

// awaitBwrap reads bwrap's account, since its own failures also exit with 1.
func awaitBwrap(pid int, statuses *bufio.Reader, j *job) (int, error) {
	var account struct {
		Init int  `json:"child-pid"`
		Exit *int `json:"exit-code"`
	}
	line, _ := statuses.ReadBytes('\n')
	jsonx.Unmarshal(line, &account)
	initPID := account.Init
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
	line, _ = statuses.ReadBytes('\n')
	jsonx.Unmarshal(line, &account)
	switch {
	case account.Exit != nil:
		return *account.Exit, nil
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
	return "bubblewrap 0.5 or later needs user namespaces and a fresh /proc, which containers and other sandboxes often forbid"
}
