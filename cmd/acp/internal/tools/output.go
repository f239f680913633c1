package tools

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"termlings/lib/sys/disk"
)

// An Output collects text of any length in bounded memory. If it outgrows a
// result, its head and tail are kept and the whole goes to a file.
type Output struct {
	dir   string
	limit int
	// elsewhere, if set, says where the whole is, and no file is made.
	elsewhere string

	mu         sync.Mutex
	head, tail []byte
	size       int
	lines      int
	sum        hash.Hash
	file       *os.File
	fileErr    error
}

// largestOutput bounds the file.
const largestOutput = 64 << 20

// partialPrefix starts the name of a file that is still being written.
const partialPrefix = "partial-"

// Sweep removes the files of output that a crash left unfinished. No tool may be running.
func (w *Workspace) Sweep() {
	names, _ := disk.Files(w.Outputs, "")
	for _, name := range names {
		if strings.HasPrefix(name, partialPrefix) {
			os.Remove(filepath.Join(w.Outputs, name))
		}
	}
}

// NewOutput returns an empty output. [Output.Finish] must be called.
func (w *Workspace) NewOutput() *Output {
	return &Output{dir: w.Outputs, limit: w.Limit(), sum: sha256.New()}
}

// Write never fails.
func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.size+len(p) > o.limit && o.elsewhere == "" {
		o.spill(p)
	}
	o.sum.Write(p)
	o.size = o.size + len(p)
	o.lines = o.lines + bytes.Count(p, []byte("\n"))
	room := min(o.limit/3-len(o.head), len(p))
	o.head = append(o.head, p[:room]...)
	o.tail = append(o.tail, p[room:]...)
	if extra := len(o.head) + len(o.tail) - o.limit; extra > 0 {
		o.tail = o.tail[extra:]
	}
	return len(p), nil
}

func (o *Output) spill(p []byte) {
	if o.file == nil && o.fileErr == nil {
		if o.fileErr = os.MkdirAll(o.dir, 0o700); o.fileErr == nil {
			o.file, o.fileErr = os.CreateTemp(o.dir, partialPrefix)
		}
		if o.fileErr == nil {
			_, o.fileErr = o.file.WriteString(string(o.head) + string(o.tail))
		}
	}
	if o.fileErr == nil && o.size < largestOutput {
		_, o.fileErr = o.file.Write(p[:min(len(p), largestOutput-o.size)])
	}
}

// held returns what is in memory.
func (o *Output) held() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return string(o.head) + string(o.tail)
}

// Finish returns the text for the model.
func (o *Output) Finish() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	head, tail := string(o.head), string(o.tail)
	if o.size <= o.limit {
		return readable(head + tail)
	}
	if end := strings.LastIndexByte(head, '\n'); end > len(head)/2 {
		head = head[:end]
	}
	if start := strings.IndexByte(tail, '\n'); start >= 0 && start < len(tail)/2 {
		tail = tail[start+1:]
	}
	return fmt.Sprintf("%s\n[%d of %d bytes left out, from line %d to %d; %s]\n%s", readable(head), o.size-len(head)-len(tail), o.size,
		min(strings.Count(head, "\n")+2, o.lines+1), max(o.lines-strings.Count(tail, "\n"), 1), o.keep(), readable(tail))
}

// keep names the file by its content, so that the same output gives the same
// result and a loop shows as one.
func (o *Output) keep() string {
	if o.elsewhere != "" {
		return o.elsewhere
	}
	path := filepath.Join(o.dir, fmt.Sprintf("%x.txt", o.sum.Sum(nil)[:6]))
	if o.file != nil {
		defer os.Remove(o.file.Name())
		if o.fileErr = cmp.Or(o.fileErr, o.file.Close()); o.fileErr == nil {
			o.fileErr = os.Rename(o.file.Name(), path)
		}
	}
	switch {
	case o.fileErr != nil:
		return fmt.Sprintf("they could not be saved: %v", o.fileErr)
	case o.size > largestOutput:
		return fmt.Sprintf("the first %d MiB are in %s", largestOutput>>20, path)
	}
	return "the whole output is in " + path
}

func readable(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\ufffd"), "\x00", "\u2400")
}
