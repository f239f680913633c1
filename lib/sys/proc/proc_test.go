package proc

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"termlings/lib/sys/pty"
)

// TestMain builds the supervise tool. The tests also run this binary in a role,
// named by its first argument, with a shell script as the second.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && !strings.HasPrefix(os.Args[1], "-") {
		if err := play(os.Args[1], []string{"sh", "-c", os.Args[2]}); err != nil {
			panic(err)
		}
		return
	}
	tools, err := os.MkdirTemp("", "tools")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(tools)
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", tools, "termlings/cmd/supervise").CombinedOutput(); err != nil {
		panic(string(out))
	}
	self, _ := os.Executable()
	os.Setenv("SELF", self)
	os.Setenv("TERMLINGS_EXEC_PATH", tools)
	m.Run()
}

func play(role string, argv []string) error {
	if role == "detach" {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Stdout = os.Stdout
		return Detach(cmd)
	}
	start := map[string]func(Spec) (*Process, error){"start": Start, "supervise": superviseHere}[role]
	p, err := start(Spec{Argv: argv, Env: os.Environ(), Stdout: os.Stdout, Grace: short})
	if err == nil {
		os.Exit(p.Wait())
	}
	return err
}

const short, forever = 100 * time.Millisecond, time.Hour

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// An output is a pipe that a family of processes prints to.
type output struct {
	*bufio.Reader
	t *testing.T
}

func newOutput(t *testing.T) (output, *os.File) {
	r, w, err := os.Pipe()
	must(t, err)
	t.Cleanup(func() { r.Close() })
	r.SetDeadline(time.Now().Add(time.Minute))
	return output{bufio.NewReader(r), t}, w
}

func (o output) line() string {
	o.t.Helper()
	line, err := o.ReadString('\n')
	must(o.t, err)
	return strings.TrimSpace(line)
}

func (o output) pids(n int) (pids []int) {
	o.t.Helper()
	for range n {
		pid, err := strconv.Atoi(o.line())
		must(o.t, err)
		pids = append(pids, pid)
	}
	return pids
}

// rest returns once every process has closed the pipe.
func (o output) rest() string {
	o.t.Helper()
	rest, err := io.ReadAll(o)
	must(o.t, err)
	return string(rest)
}

func script(t *testing.T, grace time.Duration, text string) (*Process, output) {
	t.Helper()
	out, w := newOutput(t)
	defer w.Close()
	p, err := Start(Spec{Argv: []string{"sh", "-c", text}, Env: os.Environ(), Stdout: w, Grace: grace})
	must(t, err)
	t.Cleanup(p.Stop)
	return p, out
}

// outside runs a script with no supervisor.
func outside(t *testing.T, text string) (*exec.Cmd, output) {
	out, w := newOutput(t)
	defer w.Close()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", text)
	cmd.Stdout = w
	must(t, cmd.Start())
	t.Cleanup(func() { cmd.Wait() })
	return cmd, out
}

func wantStatus(t *testing.T, p *Process, want int) {
	t.Helper()
	select {
	case <-p.done:
	case <-time.After(time.Minute):
		t.Fatal("still running")
	}
	if got := p.Wait(); got != want {
		t.Errorf("status %d, want %d", got, want)
	}
}

func linuxOnly(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux")
	}
}

func TestArgumentsEnvironmentAndFolder(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Mkdir(dir+"/bin", 0o777))
	must(t, os.Symlink("/bin/sh", dir+"/bin/mine"))
	out, w := newOutput(t)
	big := strings.Repeat("x", 100_000)
	p, err := Start(Spec{
		Argv: []string{"mine", "-c", `printf '%s|' "$@" "$A" "${SELF-unset}" bin/*; read -r nothing || exit 7`, "sh", "", "\xff\n", big},
		Env:  []string{"A=1", "PATH=/nowhere:bin", "A=2"}, Dir: dir, Stdout: w,
	})
	must(t, err)
	w.Close()
	if got := strings.Replace(out.rest(), big, "big", 1); got != "|\xff\n|big|2|unset|bin/mine|" {
		t.Errorf("got %q", got)
	}
	wantStatus(t, p, 7)
	if err := p.Signal(syscall.SIGTERM); err != os.ErrProcessDone {
		t.Errorf("a late signal: %v", err)
	}
}

func TestStartFailures(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "plain"), nil, 0o666))
	for mention, c := range map[string]struct {
		spec Spec
		want error
	}{
		`"sh"`:      {Spec{Argv: []string{"sh"}, Env: []string{"PATH=" + dir}}, fs.ErrNotExist},
		`"plain"`:   {Spec{Argv: []string{"plain"}, Env: []string{"PATH=" + dir}}, fs.ErrPermission},
		`"./plain"`: {Spec{Argv: []string{"./plain"}, Dir: dir}, fs.ErrPermission},
		"/gone":     {Spec{Argv: []string{"sh"}, Dir: dir + "/gone"}, fs.ErrNotExist},
		"too long":  {Spec{Argv: []string{"sh", strings.Repeat("x", 4<<20)}}, syscall.E2BIG},
		"NUL":       {Spec{Argv: []string{"sh", "a\x00b"}}, syscall.EINVAL},
		"program":   {Spec{}, syscall.EINVAL},
	} {
		if _, err := Start(c.spec); !errors.Is(err, c.want) || !strings.Contains(err.Error(), mention) {
			t.Errorf("%s: got %v", mention, err)
		}
	}
}

// brood prints the ids of four processes that are hard to end.
const brood = `
	sh -c 'trap "" TERM HUP; echo $$; exec sleep 600' &
	sh -c 'echo $$; kill -STOP $$' &
	"$SELF" detach 'trap "" TERM HUP; echo $$; exec sleep 600'
	(sh -c 'echo $$; exec sleep 600' &)
	sleep 600`

func TestNothingSurvives(t *testing.T) {
	linuxOnly(t)
	bystander, _ := outside(t, "exec sleep 600")
	for name, c := range map[string]struct {
		end    func(*Process)
		status int
	}{
		"stop":          {func(p *Process) { p.Stop(); p.Stop() }, 143},
		"program dies":  {func(p *Process) { syscall.Kill(p.Pid(), syscall.SIGKILL) }, 137},
		"group signal":  {func(p *Process) { p.Signal(syscall.SIGHUP) }, 129},
		"parent's term": {func(p *Process) { m, _ := lookUp(p.Pid()); syscall.Kill(m.parent, syscall.SIGTERM) }, 143},
	} {
		p, out := script(t, short, brood)
		pids := out.pids(4)
		c.end(p)
		wantStatus(t, p, c.status)
		for _, pid := range pids {
			if _, found := lookUp(pid); found {
				t.Errorf("%s: %d survived", name, pid)
			}
		}
	}
	if m, found := lookUp(bystander.Process.Pid); !found || m.zombie {
		t.Error("a bystander was ended")
	}
}

func TestCallerEnds(t *testing.T) {
	linuxOnly(t)
	t.Setenv("BROOD", brood)
	for role, signal := range map[string]syscall.Signal{"start": syscall.SIGKILL, "supervise": syscall.SIGTERM} {
		caller, out := outside(t, `exec "$SELF" `+role+` "$BROOD"`)
		out.pids(4)
		must(t, caller.Process.Signal(signal))
		out.rest()
	}
}

func TestSupervisorIsKilled(t *testing.T) {
	linuxOnly(t)
	p, out := script(t, forever, "echo $PPID; exec sleep 600")
	must(t, syscall.Kill(out.pids(1)[0], syscall.SIGKILL))
	wantStatus(t, p, 137)
	out.rest()
}

func TestGraceIsGivenButNotWaitedOut(t *testing.T) {
	p, out := script(t, forever, `trap 'sleep 0.1 && echo clean; exit 3' TERM; sh -c 'echo $$; exec sleep 600' & wait`)
	out.pids(1)
	p.Stop()
	wantStatus(t, p, 3)
	if got := out.rest(); got != "clean\n" {
		t.Errorf("got %q", got)
	}
	p, _ = script(t, forever, "sleep 600 & exit 4")
	wantStatus(t, p, 4)
}

func TestProcessesThatKeepForking(t *testing.T) {
	p, out := script(t, short, `trap '' TERM; echo $$; for i in 1 2; do (while :; do (sleep 600 &); sleep 0.01; done) & done; wait`)
	out.pids(1)
	p.Stop()
	wantStatus(t, p, 137)
	out.rest()
}

func TestSupervisorHoldsNoStream(t *testing.T) {
	p, out := script(t, forever, "exec sleep 600 >&-")
	out.rest()
	must(t, p.Signal(syscall.SIGINT))
	wantStatus(t, p, 130)
}

func TestNothingIsInherited(t *testing.T) {
	t.Setenv("PROBE", `for fd in 3 4 5 6 7 8 9; do (: >&$fd) 2>/dev/null && echo "open $fd"; done; echo done`)
	for _, role := range []string{"start", "supervise", "detach"} {
		if _, out := outside(t, `"$SELF" `+role+` "$PROBE" 3>&1 9>&1`); out.rest() != "done\n" {
			t.Errorf("%s leaks a descriptor", role)
		}
	}
	linuxOnly(t)
	_, out := outside(t, `trap '' HUP INT QUIT PIPE TERM TSTP TTIN TTOU USR1; "$SELF" start 'exec grep -E "^Sig(Ign|Blk)" /proc/self/status'`)
	for range 2 {
		var name string
		var set uint64
		_, err := fmt.Sscanf(out.line(), "%s %x", &name, &set)
		must(t, err)
		if set&(1<<31-1) != 0 { // the C library owns the next few
			t.Errorf("%s %x", name, set)
		}
	}
}

func TestTerminalProgramIsContinuedAndHungUp(t *testing.T) {
	master, slave, err := pty.Open(80, 24)
	must(t, err)
	defer master.Close()
	master.SetDeadline(time.Now().Add(time.Minute))
	p, err := Start(Spec{
		Argv:  []string{"sh", "-c", `trap '' TERM; kill -STOP $$; echo continued >/dev/tty; read -r line`},
		Stdin: slave, Stdout: slave, Stderr: slave, Terminal: true, Grace: forever,
	})
	must(t, err)
	slave.Close()
	if got := (output{bufio.NewReader(master), t}).line(); got != "continued" {
		t.Errorf("got %q", got)
	}
	p.Stop()
	wantStatus(t, p, 129)
}

func TestFamilyHoldsOnlyDescendants(t *testing.T) {
	f := newFamily(20, false)
	f.self = 10
	check := func(table []member, want ...int) {
		t.Helper()
		var got []int
		for _, m := range f.among(table) {
			got = append(got, m.pid)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	row := func(pid, parent, session int, started int64) member {
		return member{identity{pid, started}, parent, session, false}
	}
	// 21 has its own session, 22 is an orphan, 23 had an earlier parent with id 20, and 24 is a stranger.
	check([]member{row(10, 1, 10, 1), row(21, 20, 21, 6), row(20, 10, 20, 5), row(22, 1, 20, 7), row(23, 20, 9, 2), row(24, 1, 9, 8)}, 20, 22, 21)
	check([]member{row(21, 1, 21, 6), row(25, 1, 21, 9), row(22, 1, 9, 9)}, 21, 25)
	// 25 has gone to a subreaper that is not init, and has a child.
	check([]member{row(26, 25, 21, 10), row(25, 3, 21, 9), row(3, 1, 3, 1)}, 25, 26)
	check([]member{row(20, 1, 20, 11)})
	// Where orphans come to us, a stranger may have reused the session's id.
	f = newFamily(20, true)
	f.self = 10
	check([]member{row(20, 1, 20, 11), row(22, 10, 22, 7)}, 22)
}

func TestSignalChecksIdentity(t *testing.T) {
	cmd, _ := outside(t, "exec sleep 600")
	m, _ := lookUp(cmd.Process.Pid)
	if (identity{m.pid, m.started - 1}).signal(syscall.SIGKILL) || !m.signal(syscall.SIGKILL) {
		t.Error("the start time was not what decided")
	}
}

func BenchmarkStartAndWait(b *testing.B) {
	for b.Loop() {
		if p, err := Start(Spec{Argv: []string{"true"}}); err != nil || p.Wait() != 0 {
			b.Fatal(err)
		}
	}
}
