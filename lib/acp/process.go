package acp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"termlings/lib/diag"
	"termlings/lib/jsonrpc"
	"termlings/lib/proc"
)

// A process is an agent that a client started.
type process struct {
	*proc.Process
	name    string
	input   *os.File
	logDone chan struct{}

	mu   sync.Mutex
	log  func(string) // nil until the agent has answered
	last []string
}

// Start runs an agent's command in dir and greets it. The agent and all that it
// starts end with the caller. If it fails to start, the error has its last words.
func Start(ctx context.Context, argv []string, dir string, handlers Handlers) (*Client, error) {
	var ours, theirs [3]*os.File
	for i := range ours {
		reader, writer, err := os.Pipe()
		if err != nil {
			closeAll(ours, theirs)
			return nil, err
		}
		if ours[i], theirs[i] = reader, writer; i == 0 {
			ours[i], theirs[i] = writer, reader
		}
	}
	running, err := proc.Start(proc.Spec{Argv: argv, Env: os.Environ(), Dir: dir, Stdin: theirs[0], Stdout: theirs[1], Stderr: theirs[2]})
	if closeAll(theirs); err != nil {
		closeAll(ours)
		return nil, err
	}
	c := newClient(jsonrpc.Lines(ours[1], ours[0]), handlers)
	c.process = &process{Process: running, name: argv[0], input: ours[0], logDone: make(chan struct{})}
	go c.process.readLog(ours[2])
	go func() {
		defer diag.Crash()
		<-c.done
		ours[1].Close()
	}()
	if err := c.initialize(ctx); err != nil {
		c.Close()
		return nil, err
	}
	c.process.passLog(handlers.Log)
	return c, nil
}

func closeAll(sets ...[3]*os.File) {
	for _, files := range sets {
		for _, file := range files {
			file.Close()
		}
	}
}

// Close ends an agent that [Start] started: by the end of its input, or else by force.
func (c *Client) Close() {
	if c.process != nil {
		c.process.end()
	}
}

func (p *process) end() (status int) {
	const patience = 5 * time.Second
	p.input.Close()
	defer time.AfterFunc(patience, p.Stop).Stop()
	status = p.Wait()
	<-p.logDone
	return status
}

func (p *process) readLog(from io.ReadCloser) {
	defer diag.Crash()
	defer close(p.logDone)
	defer from.Close()
	const kept = 10
	for lines := bufio.NewReader(from); ; {
		line, _, err := lines.ReadLine() // a long one comes in pieces
		if err != nil {
			return
		}
		p.mu.Lock()
		if p.log != nil {
			p.log(string(line))
		} else {
			p.last = append(p.last[max(len(p.last)-kept+1, 0):], string(line))
		}
		p.mu.Unlock()
	}
}

func (p *process) passLog(log func(string)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.log = log; log != nil {
		for _, line := range p.last {
			log(line)
		}
		p.last = nil
	}
}

// failure says why the connection ended, in the agent's words if nobody has seen them.
func (p *process) failure() error {
	status := p.end()
	p.mu.Lock()
	defer p.mu.Unlock()
	words := strings.Join(p.last, "\n")
	if own, ok := strings.CutPrefix(words, ownPrefix); ok {
		cause, hint, _ := strings.Cut(strings.ReplaceAll(own, "\n"+ownPrefix, "\n"), "\nhint: ")
		if hint == "" {
			return errors.New(cause)
		}
		return diag.Hint(errors.New(cause), "%s", hint)
	}
	return errors.New(strings.TrimSpace(fmt.Sprintf("the agent %s ended with status %d\n%s", p.name, status, words)))
}

// ownPrefix starts the messages of our own agent.
const ownPrefix = "termlings acp: "
