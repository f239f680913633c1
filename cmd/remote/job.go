package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/frame"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/mux"
	"termlings/lib/sys/proc"
	"termlings/lib/sys/sandbox"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
	"termlings/lib/team/launcher"
	"termlings/lib/team/remote"
	"termlings/lib/team/workspace"
)

// A job is the far side of one use of a link.
type job struct {
	remote.Job
	session *mux.Session
	control *frame.Conn
	place   workspace.Checkouts
	// input takes the stream of the command's standard input.
	input   chan *mux.Stream
	gateway gateway
}

func doJob() {
	j := &job{input: make(chan *mux.Stream, 1)}
	j.gateway.job = j
	controls := make(chan *mux.Stream, 1)
	j.session = mux.Start(frame.Inherited(3), mux.Far, func(stream *mux.Stream) {
		switch stream.Label {
		case remote.Control:
			controls <- stream
		case remote.Input:
			j.input <- stream
		case remote.Loopback:
			j.gateway.answer(stream)
			return
		}
		select {} // until the process ends
	})
	select {
	case stream := <-controls:
		j.control = frame.Over(stream)
	case <-j.session.Done():
		return
	}
	if j.control.ReceiveJSON(&j.Job) != nil {
		return
	}
	result, err := j.do()
	result.Fault = remote.FaultOf(err)
	j.control.SendJSON(remote.FrameResult, result)
	j.session.Wait() // or what is still unread could reset the connection
}

func (j *job) do() (result remote.Result, err error) {
	if j.Action == remote.Probe {
		result.Report, err = j.probe()
		return result, err
	}
	if j.place, err = workspace.CheckoutsNamed(j.Place); err != nil {
		return result, err
	}
	switch j.Action {
	case remote.Find:
		result.Found = disk.Exists(j.place.Path("agents", j.Agent))
	case remote.Leave:
		for _, name := range []string{"agents", "carried", "own/secrets"} {
			sandbox.RemoveTemp(j.place.Path(name))
		}
	case remote.Remove:
		sandbox.RemoveTemp(string(j.place))
	default:
		result.Status, err = j.run()
	}
	return result, err
}

func (j *job) probe() (sandbox.Report, error) {
	return confine.ProbeOwn(sandbox.Options{Type: j.Type, Grants: j.Grants}, j.Argv)
}

// makePlace gives the clone the surroundings that one has beside its workspace.
func (j *job) makePlace() error {
	ws := remote.WorkspaceIn(j.place)
	dirs := []string{ws.Path("agents"), j.place.Path("agents", j.Agent)}
	if j.Transcripts != "" {
		dirs = append(dirs, j.place.Path(j.Transcripts))
	}
	for _, dir := range dirs {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	if j.place.Owner() == ws {
		return nil
	}
	return disk.Write(j.place.OwnerPath(), []byte(ws), disk.Durable)
}

// becomeSole ends a job that still runs the same agent.
func (j *job) becomeSole() (*disk.Ownership, error) {
	path := j.place.Path("running")
	if pid, running := disk.Owner(path); running {
		hasEnded := func() bool {
			_, running := disk.Owner(path)
			return !running
		}
		if err := proc.End(pid, 2*endPatience, hasEnded); err != nil {
			return nil, err
		}
	}
	return disk.Own(path)
}

// serveCalls leads the agent's calls to its launcher.
func (j *job) serveCalls() error {
	if err := launcher.MakeRuntimeDir(j.Calls); err != nil {
		return err
	}
	listener, err := frame.Listen(filepath.Join(j.Calls, gate.SocketName))
	if err != nil {
		return err
	}
	go listener.Serve(func(conn *frame.Conn) { frame.Join(conn, j.session.Open(remote.Call)) })
	return libexec.LinkInto(filepath.Join(j.Calls, "bin"))
}

// linkHome lets a tool find what was carried where it is in the operator's home directory.
func (j *job) linkHome() error {
	if j.Home == "" || len(j.HomeLinks) == 0 {
		return nil
	}
	if err := os.MkdirAll(j.Home, 0o700); err != nil {
		return err
	}
	home, err := os.OpenRoot(j.Home)
	if err != nil {
		return err
	}
	defer home.Close()
	for _, name := range slices.Sorted(maps.Keys(j.HomeLinks)) { // what the agent has put there stays
		home.MkdirAll(filepath.Dir(name), 0o700)
		home.Symlink(j.HomeLinks[name], name)
	}
	return nil
}
