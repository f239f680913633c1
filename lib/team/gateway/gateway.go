// Package gateway is a sandbox's way to the network. It holds the sockets at which
// the sandbox calls, and starts the proxy tool when one of them is used. So a command
// that needs no network starts no proxy, and one that is killed loses no later call.
package gateway

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"

	"termlings/lib/sys/frame"
	"termlings/lib/sys/hosts"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/loopback"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
	"termlings/lib/team/runtimes"

	"golang.org/x/sys/unix"
)

// Config is all that the proxy of one sandbox is told, on its standard input.
type Config struct {
	Rules
	// Session is the agent's, and Dir the work tree.
	Session string `json:"session"`
	Dir     string `json:"dir"`
	// App is the id of the workspace's own app that runs there, which gets no registry.
	App string `json:"app"`
	// Attended is set if somebody reads an agent's standard error, as anybody does any other's.
	Attended bool `json:"attended"`
	// Backend is the sandbox's type, which may be empty.
	Backend string `json:"backend"`
	// Needs come from the user's settings and the project, and Runtime from the table of runtimes.
	Needs   confine.Needs    `json:"needs"`
	Runtime runtimes.Network `json:"runtime"`
	Sockets Sockets          `json:"sockets"`
}

// Sockets are the descriptors that the proxy inherits. One that is 0 is absent.
type Sockets struct {
	// Lifeline is a pipe whose end means that the sandbox is gone.
	Lifeline  int       `json:"lifeline"`
	Proxy     int       `json:"proxy"`
	Control   int       `json:"control"`
	Namespace int       `json:"namespace"`
	Forwards  []Forward `json:"forwards"`
	// Owner and Relay are those of [loopback.Loopback].
	Owner int    `json:"owner"`
	Relay string `json:"relay"`
}

// A Forward listens in the sandbox for the host's port of the same number.
type Forward struct {
	Port   int `json:"port"`
	Socket int `json:"socket"`
}

// Own returns the destinations that the operator's own settings name. They may lie
// on a private network.
func (c Config) Own() hosts.List { return slices.Concat(c.Needs.Own, c.Runtime.Hosts) }

// A Gateway implements [sandbox.Gateway].
type Gateway struct {
	config Config
	// control is the path of the socket for requests from outside, or "".
	control string
	// tell takes each line that the proxy has for a person.
	tell func(line string)
	// stop ends the current opening, if there is one.
	stop func()
}

// New returns a gateway that is not open yet.
func New(config Config, control string, tell func(line string)) *Gateway {
	return &Gateway{config: config, control: control, tell: tell, stop: func() {}}
}

// Passes implements [sandbox.Gateway].
func (g *Gateway) Passes(port int) bool {
	address := hosts.Address{Host: "localhost", Port: port}
	return g.config.Own().Allows(address) || g.config.Now().Allows(address)
}

// Open implements [sandbox.Gateway].
func (g *Gateway) Open(inside loopback.Loopback, port int) (chosen int, err error) {
	g.Close()
	o := &opening{config: g.config, tell: g.tell}
	o.config.Sockets = Sockets{Owner: inside.Owner, Relay: inside.Relay}
	if inside.Namespace != nil {
		o.config.Sockets.Namespace = o.pass(inside.Namespace)
	}
	chosen, err = o.listen(inside, port, g.control)
	if err == nil {
		g.stop, err = o.attend()
	}
	if err != nil {
		g.stop = func() {}
		o.close()
	}
	return chosen, err
}

// Close returns once the proxy has recorded what was under way.
func (g *Gateway) Close() {
	g.stop()
	g.stop = func() {}
	if g.control != "" {
		os.Remove(g.control)
	}
}

// An opening is the sockets of one start of a sandbox.
type opening struct {
	config Config
	tell   func(line string)
	// files go to the proxy, and listeners are those among them that take calls.
	files     []*os.File
	listeners []unix.PollFd
}

// pass returns the descriptor under which the proxy gets file.
func (o *opening) pass(file *os.File) int {
	const firstExtra = 3
	o.files = append(o.files, file)
	return firstExtra + len(o.files) - 1
}

func (o *opening) passListener(file *os.File) int {
	o.listeners = append(o.listeners, unix.PollFd{Fd: int32(file.Fd()), Events: unix.POLLIN})
	return o.pass(file)
}

func (o *opening) listen(inside loopback.Loopback, port int, control string) (chosen int, err error) {
	listener, chosen, err := inside.Listen(port)
	if err != nil {
		return 0, err
	}
	o.config.Sockets.Proxy = o.passListener(listener)
	if control != "" {
		if listener, err = frame.ListenFile(control); err != nil {
			return 0, err
		}
		o.config.Sockets.Control = o.passListener(listener)
	}
	if !inside.IsApart() {
		return chosen, nil
	}
	for _, address := range slices.Concat(o.config.Own(), o.config.Fixed, o.config.AtStart).Loopback() {
		if address.Port == chosen { // as in a sandbox within a sandbox
			continue
		}
		if listener, _, err = inside.Listen(address.Port); err != nil {
			return 0, err
		}
		o.config.Sockets.Forwards = append(o.config.Sockets.Forwards, Forward{address.Port, o.passListener(listener)})
	}
	return chosen, nil
}

func (o *opening) close() {
	for _, file := range o.files {
		file.Close()
	}
}

// attend runs the proxy whenever a call waits, until stop is called.
func (o *opening) attend() (stop func(), err error) {
	// The end of this pipe ends the wait, and the proxy too.
	stopped, stopper, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	o.config.Sockets.Lifeline = o.pass(stopped)
	waited := append([]unix.PollFd{{Fd: int32(stopped.Fd()), Events: unix.POLLIN}}, o.listeners...)
	var done sync.WaitGroup
	done.Go(func() {
		// A proxy that was killed may have had listeners of its own, so it is started at once.
		for patience := -1; ; {
			if _, err := unix.Poll(waited, patience); err == unix.EINTR {
				continue
			}
			if waited[0].Revents != 0 {
				return
			}
			patience = -1
			var exit *exec.ExitError
			if err := o.runProxy(); errors.As(err, &exit) && !exit.Exited() {
				patience = 100
			} else if err != nil {
				o.tell(fmt.Sprintf("the proxy has failed: %v", err))
				o.hangUp()
			}
		}
	})
	return func() {
		stopper.Close()
		done.Wait()
		o.close()
	}, nil
}

func (o *opening) runProxy() error {
	program, err := libexec.Path("proxy")
	if err != nil {
		return err
	}
	config, err := jsonx.Marshal(o.config)
	if err != nil {
		return err
	}
	cmd := exec.Command(program)
	cmd.Args[0] = ProxyName
	cmd.Dir = "/"
	cmd.Env = gate.AsOperator(o.config.Workspace, confine.WithoutGiven(os.Environ())).Plus(o.config.Runtime.ProxyEnv)
	cmd.Stdin = bytes.NewReader(config)
	cmd.ExtraFiles = o.files
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of the terminal's Ctrl-C
	notes, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	for lines := bufio.NewScanner(notes); lines.Scan(); {
		o.tell(lines.Text())
	}
	io.Copy(io.Discard, notes)
	return cmd.Wait()
}

// ProxyName, in place of the proxy tool's own, makes it serve a sandbox. An argument
// would not do, since agents choose those of the calls that are served for them.
const ProxyName = "termlings-proxy"

// hangUp ends the calls that wait, which would otherwise start the proxy for ever.
func (o *opening) hangUp() {
	for _, listener := range o.listeners {
		unix.SetNonblock(int(listener.Fd), true)
		for conn, _, err := unix.Accept(int(listener.Fd)); err == nil; conn, _, err = unix.Accept(int(listener.Fd)) {
			unix.Close(conn)
		}
	}
}
