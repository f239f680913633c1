package disk

import (
	"cmp"
	"fmt"
	"os/exec"
)

// Run runs cmd and returns what it printed. A command that prints more than the
// limit on either stream is ended, and only the error is returned.
func (l Limit) Run(cmd *exec.Cmd) (stdout, stderr []byte, err error) {
	output, complaints := &capture{cmd: cmd, most: l}, &capture{cmd: cmd, most: l}
	cmd.Stdout, cmd.Stderr = output, complaints
	err = cmd.Run()
	if excess := cmp.Or(output.excess, complaints.excess); excess != nil {
		return nil, nil, excess
	}
	return output.data, complaints.data, err
}

// A capture holds one of a command's streams.
type capture struct {
	cmd    *exec.Cmd
	most   Limit
	data   []byte
	excess error
}

// Write's error closes the pipe, which also stops the command's children.
func (c *capture) Write(p []byte) (int, error) {
	if Limit(len(c.data)+len(p)) <= c.most {
		c.data = append(c.data, p...)
		return len(p), nil
	}
	c.excess = fmt.Errorf("it printed more than %d MiB", c.most>>20)
	if c.cmd.Cancel != nil {
		c.cmd.Cancel()
	} else {
		c.cmd.Process.Kill()
	}
	return 0, c.excess
}
