package runtimes

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"termlings/lib/model/prices"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/pattern"
	"termlings/lib/sys/text"
)

// A Transcript is the file in which a runtime keeps one conversation. A sandboxed agent
// can write it, so it is evidence only about that agent. The zero Transcript is empty.
type Transcript struct {
	// Conversation is what [Runtime.Locate] finds it by.
	Conversation string

	path   string
	format transcriptFormat
}

// A transcriptFormat is the part of a row that knows its runtime's transcripts.
type transcriptFormat struct {
	// find returns the conversation that a running program is in.
	find func(Run) (conversation, path string)
	// decode returns what a line says. It is called for the newest line first, if at all.
	decode func() func(line []byte) entry
	// files returns those that hold a conversation's requests, if there are more than one.
	files func(path string) []string
	// resumesAfter is how long after a usage limit's end it may go on by itself.
	resumesAfter time.Duration
}

// A Run is one start of a runtime.
type Run struct {
	// Env leads to its settings, and Home is as in [Launch].
	Env  environ.Env `json:"env"`
	Home string      `json:"home"`
	Args []string    `json:"args"`
	Dir  string      `json:"dir"`
	// Marker is the conversation that it was started with, if that was no id.
	Marker string `json:"marker"`
	// Alone means that no other program keeps its transcripts in that place.
	Alone bool `json:"alone"`

	// Conversation is the one that it was last known to be in.
	Conversation string    `json:"-"`
	Since        time.Time `json:"-"`
	PID          int       `json:"-"`
}

// Run returns what [Runtime.Transcript] needs to know of a start.
func (r Runtime) Run(command []string, l Launch, start Start) Run {
	run := Run{Env: l.Env.Only([]string{"HOME", r.Footprint.FolderVariable}), Home: l.Home, Args: command[1:], Dir: l.Dir, Alone: l.Confinement != Unconfined}
	if strings.HasPrefix(start.Conversation, markerPrefix) {
		run.Marker = start.Conversation
	}
	return run
}

// An entry is what matters of one line of a transcript.
type entry struct {
	at time.Time
	// given is text that the model has been given, and said is what it has answered.
	given, said string
	failure     *Failure
	request     *Request
}

// A Failure is why a turn has failed.
type Failure struct {
	Message string
	// Status is that of HTTP, or 0.
	Status int
	// Resets is when a usage limit ends. The next turn should wait for Margin more.
	Resets time.Time
	Margin time.Duration
}

// A Request is one call of the model.
type Request struct {
	ID, Model string
	At        time.Time
	Tokens    prices.Tokens
	Extras    prices.Extras
	// File is the one that it was found in.
	File string
}

// Transcript finds that of the conversation which the program is in now.
func (r Runtime) Transcript(run Run) Transcript {
	format := r.driver().transcripts
	if r.hostedAgent(run.Args) != "" {
		format = journals()
	}
	if format.find == nil {
		return Transcript{}
	}
	conversation, path := format.find(run)
	if !isPlainFile(path) {
		return Transcript{}
	}
	return Transcript{conversation, path, format}
}

// isPlainFile is false for a link or a pipe, which the agent could have put there.
func isPlainFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

// Exists reports whether a transcript was found.
func (t Transcript) Exists() bool { return t.path != "" }

// backTo yields the entries since then, the newest first.
func (t Transcript) backTo(since time.Time) iter.Seq[entry] {
	const clockSlack = time.Minute
	return func(yield func(entry) bool) {
		if !t.Exists() {
			return
		}
		decode := t.format.decode()
		for line, err := range disk.ReadLogBackward[json.RawMessage](t.path) {
			if err != nil {
				return
			}
			e := decode(line)
			if !e.at.IsZero() && e.at.Before(since.Add(-clockSlack)) || !yield(e) {
				return
			}
		}
	}
}

// Given yields the text that the model has been given since then, the newest first.
func (t Transcript) Given(since time.Time) iter.Seq[string] {
	return func(yield func(string) bool) {
		for e := range t.backTo(since) {
			if e.given != "" && !yield(e.given) {
				return
			}
		}
	}
}

// LastWords returns the model's answer at the end of a turn that began then. It is
// false while the transcript does not end in one.
func (t Transcript) LastWords(since time.Time) (words string, found bool) {
	for e := range t.backTo(since) {
		if e.given != "" || e.said != "" {
			return strings.TrimSpace(e.said), e.said != "" && !e.at.Before(since.Truncate(time.Second))
		}
	}
	return "", false
}

const httpStatus pattern.Regexp = `\b[45]\d\d\b`

// Failure returns why a turn that began then has failed, going by the message that the
// program reported where the transcript has nothing. Found says that it has.
func (t Transcript) Failure(since time.Time, reported string) (f Failure, found bool) {
	for e := range t.backTo(since) {
		if e.failure != nil && !e.at.Before(since.Truncate(time.Second)) {
			f.Message = cmp.Or(f.Message, e.failure.Message)
			f.Status = cmp.Or(f.Status, e.failure.Status)
			found = found || e.failure.Message != ""
			if f.Resets.IsZero() {
				f.Resets = e.failure.Resets
			}
		} else if e.given != "" || e.said != "" {
			break
		}
	}
	f.Message = text.Cut(text.Line(cmp.Or(reported, f.Message)), 200)
	if f.Status == 0 {
		f.Status, _ = strconv.Atoi(httpStatus.Compiled().FindString(f.Message))
	}
	if f.Status != 429 { // a limit's times come with every answer
		f.Resets = time.Time{}
	}
	f.Margin = t.format.resumesAfter + 5*time.Second
	return f, found
}

// Requests yields the model calls that the conversation has logged past offsets, which
// it moves. A call may come more than once.
func (t Transcript) Requests(offsets map[string]int64) iter.Seq[Request] {
	return func(yield func(Request) bool) {
		if !t.Exists() {
			return
		}
		paths := []string{t.path}
		if t.format.files != nil {
			paths = slices.DeleteFunc(t.format.files(t.path), func(path string) bool { return !isPlainFile(path) })
		}
		for _, path := range paths {
			decode := t.format.decode()
			log := disk.Follower[json.RawMessage]{Path: path, Offset: offsets[path]}
			for line, err := range log.Read() {
				if err != nil {
					break
				}
				request := decode(line).request
				if request == nil {
					continue
				}
				request.File = path
				if !yield(*request) {
					return
				}
			}
			offsets[path] = log.Offset
		}
	}
}

// newest returns the file that was written last, if that was since then and wanted takes it.
func newest(dir, pattern string, since time.Time, wanted func(path string) bool) (path string) {
	names, _ := fs.Glob(os.DirFS(dir), pattern)
	for _, name := range names {
		candidate := filepath.Join(dir, name)
		if info, err := os.Lstat(candidate); err == nil && info.Mode().IsRegular() && info.ModTime().After(since) && wanted(candidate) {
			path = candidate
			since = info.ModTime()
		}
	}
	return path
}

// isUUID is for a file's name, which an agent can choose and a restart puts in an argument.
func isUUID(s string) bool {
	return len(s) == 36 && s[0] != '-' && strings.Trim(s, "0123456789abcdef-") == ""
}

// textOf returns that of a string, or of a list of blocks as both vendors write them.
func textOf(content json.RawMessage) string {
	var blocks []struct {
		Text    string          `json:"text"`
		Content json.RawMessage `json:"content"`
	}
	if json.Unmarshal(content, &blocks) != nil {
		var whole string
		json.Unmarshal(content, &whole)
		return whole
	}
	var texts []string
	for _, block := range blocks {
		if block.Text != "" {
			texts = append(texts, block.Text)
		} else if block.Content != nil { // a tool's result, which is never empty here
			texts = append(texts, " "+textOf(block.Content))
		}
	}
	return strings.Join(texts, "\n")
}
