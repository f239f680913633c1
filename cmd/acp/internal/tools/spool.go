package tools

import (
	"cmp"
	"crypto/sha256"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// A spool writes a task's output to a file as it comes, so that it outlasts a
// crash. A full file makes way for a new one, and one such is kept.
type spool struct {
	mu   sync.Mutex
	path string
	file *os.File
	size int64
	err  error
}

const largestSpool, olderSuffix = 8 << 20, ".old"

// Write never fails: the model hears of a fault when it needs the file.
func (s *spool) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil && s.size+int64(len(p)) > largestSpool {
		s.err = cmp.Or(s.err, s.file.Close(), os.Rename(s.path, s.path+olderSuffix))
		s.file = nil
	}
	if s.file == nil && s.err == nil {
		s.err = s.open()
	}
	if s.err == nil {
		_, s.err = s.file.Write(p)
		s.size += int64(len(p))
	}
	return len(p), nil
}

func (s *spool) open() (err error) {
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return err
	}
	if s.file, err = os.OpenFile(s.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		s.size, err = s.file.Seek(0, io.SeekEnd)
	}
	return err
}

func (s *spool) move(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.size > 0 {
		s.err = cmp.Or(s.err, renameSpool(s.path, path))
	}
	s.path = path
}

func renameSpool(old, path string) error {
	os.Rename(old+olderSuffix, path+olderSuffix) // there seldom is one
	return os.Rename(old, path)
}

func (s *spool) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.file.Close()
	s.file = nil
}

// whereabouts tells the model where to find what a result leaves out.
func (s *spool) whereabouts() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil {
		return "they could not be saved: " + s.err.Error()
	}
	return "the task's latest output is in " + s.path
}

// A taskOutput is what a task prints: all of it on disk, and in memory what the
// model has not seen.
type taskOutput struct {
	spool spool
	grew  chan struct{}
	shown chan Progress // gets the client's terminal, if the command runs there

	mu       sync.Mutex
	unread   *Output // nil for a task of an earlier process
	terminal *terminal
	fetch    func() string // asks the client for all output so far
	fetched  string
}

func newTaskOutput(unread *Output, path string, onTerminal bool) *taskOutput {
	o := &taskOutput{spool: spool{path: path}, grew: make(chan struct{}, 1), shown: make(chan Progress, 1), unread: unread}
	if onTerminal {
		o.terminal = newTerminal()
	}
	return o
}

func storedOutput(path string) *taskOutput { return &taskOutput{spool: spool{path: path}} }

// add takes output, and returns a terminal's answers to the queries in it.
func (o *taskOutput) add(p []byte) (answers []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.spool.Write(p)
	if o.terminal != nil {
		answers = o.terminal.feed(p, o.unread)
	} else {
		o.unread.Write(p)
	}
	select {
	case o.grew <- struct{}{}:
	default:
	}
	return answers
}

// catchUp takes all that the client's terminal has shown, and adds what is new.
func (o *taskOutput) catchUp(printed string) {
	o.mu.Lock()
	news := strings.TrimPrefix(printed, o.fetched)
	if strings.HasPrefix(o.fetched, printed) { // an answer that was overtaken
		news = ""
	} else {
		o.fetched = printed
	}
	o.mu.Unlock()
	if news != "" {
		o.add([]byte(news))
	}
}

func (o *taskOutput) setFetch(fetch func() string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.fetch = fetch
}

// peek returns unread output, and leaves it unread.
func (o *taskOutput) peek() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case o.unread == nil:
		return o.stored()
	case o.terminal != nil:
		return o.unread.held() + o.terminal.changed()
	}
	return o.unread.held()
}

// take returns unread output for the model.
func (o *taskOutput) take() string {
	o.mu.Lock()
	fetch := o.fetch
	o.mu.Unlock()
	if fetch != nil {
		o.catchUp(fetch())
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.unread == nil {
		return o.stored()
	} else if o.terminal != nil {
		o.terminal.flush(o.unread)
	}
	taken := o.unread
	o.unread = &Output{limit: taken.limit, sum: sha256.New(), elsewhere: o.spool.whereabouts()}
	return taken.Finish()
}

// stored returns the end of the file.
func (o *taskOutput) stored() string {
	const most = 4 << 10
	file, err := os.Open(o.spool.path)
	if err != nil {
		return ""
	}
	defer file.Close()
	var cut string
	if start, _ := file.Seek(-most, io.SeekEnd); start > 0 {
		cut = "[only the end; " + o.spool.whereabouts() + "]\n"
	}
	data, _ := io.ReadAll(io.LimitReader(file, most))
	if strings.Contains(string(data), "\r\n") { // as a terminal ends lines
		return cut + render(data)
	}
	return cut + readable(string(data))
}

// discard removes the files of a command that never became a task.
func (o *taskOutput) discard() {
	os.Remove(o.spool.path)
	os.Remove(o.spool.path + olderSuffix)
}
