package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/frame"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/mux"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/launcher"
	"termlings/lib/team/remote"
	"termlings/lib/team/workspace"
)

// jobName, in place of this tool's own, makes it do the job that comes on descriptor 3.
const jobName = "termlings-job"

// streams are standard input and output as one.
type streams struct {
	io.Reader
	io.WriteCloser
}

// serve is the far end of a link. Each job ends with its stream, and so with this process.
func serve() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	checkouts, _ := workspace.CheckoutsNamed("any")
	facts, err := jsonx.Marshal(remote.Facts{
		Home: xdg.Home(), Path: os.Getenv("PATH"), Tools: libexec.Dir(),
		Checkouts: filepath.Dir(string(checkouts)), Sockets: launcher.RuntimeRoot(), Ahead: time.Now().UnixMilli(),
	})
	if err != nil {
		return err
	}
	fmt.Printf("%s%s\n", factsMark, facts)
	// With srun or docker exec, the end of this process may end all that it has started.
	var jobs sync.RWMutex
	session := mux.Start(frame.Over(streams{os.Stdin, os.Stdout}), mux.Far, func(stream *mux.Stream) {
		jobs.RLock()
		defer jobs.RUnlock()
		if err := startJob(self, stream, stream.Done()); err != nil {
			diag.Report(err)
		}
	})
	go keepAlive(session)
	session.Wait()
	jobs.Lock()
	defer jobs.Unlock()
	return nil
}

// startJob returns with the job's end. A write to a link that has gone silent may never return.
func startJob(self string, stream *mux.Stream, unlinked <-chan struct{}) error {
	ours, theirs, err := frame.Pair()
	if err != nil {
		return err
	}
	defer ours.Close()
	job := &exec.Cmd{Path: self, Args: []string{jobName}, Dir: "/", ExtraFiles: []*os.File{theirs}, SysProcAttr: &syscall.SysProcAttr{Setsid: true}}
	err = job.Start()
	theirs.Close()
	if err != nil {
		return err
	}
	relayed := make(chan struct{})
	go func() {
		defer close(relayed)
		frame.Join(stream, ours)
	}()
	select {
	case <-relayed:
	case <-unlinked:
		ours.Close()
	}
	job.Wait()
	return nil
}
