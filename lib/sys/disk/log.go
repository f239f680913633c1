package disk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/adler32"
	"io"
	"io/fs"
	"iter"
	"math"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
)

// Append adds one JSON line for each record to the log at path and syncs it.
func Append[T any](path string, records ...T) error {
	lock, err := Acquire(path)
	if err != nil {
		return err
	}
	return AppendLocked(lock, records...)
}

// AppendLocked is [Append] for a caller that holds the log's lock, and
// releases it.
func AppendLocked[T any](lock *Lock, records ...T) error {
	sync, err := appendUnsynced(lock, records)
	if err != nil {
		return err
	}
	return sync()
}

// AppendUnsynced is [Append] for a caller that must not wait for the disk. The lines
// already outlast this process. The caller must run sync, after which they outlast
// the machine.
func AppendUnsynced[T any](path string, records ...T) (sync func() error, err error) {
	lock, err := Acquire(path)
	if err != nil {
		return nil, err
	}
	return appendUnsynced(lock, records)
}

func appendUnsynced[T any](lock *Lock, records []T) (sync func() error, err error) {
	defer lock.Release() // before the sync, so that concurrent writers share one
	var lines []byte
	for _, record := range records {
		line, err := jsonx.Marshal(record)
		if err != nil {
			return nil, err
		}
		if len(line) > maxFile {
			return nil, errUnreadable(lock.path)
		}
		lines = append(append(lines, line...), '\n')
	}
	file, err := create(lock.path, os.O_RDWR|os.O_APPEND)
	if err != nil {
		return nil, pathError("append to", lock.path, err)
	}
	wasEmpty, err := lock.append(file, lines)
	if err != nil {
		file.Close()
		return nil, pathError("append to", lock.path, err)
	}
	return func() error {
		defer file.Close()
		err := file.Sync()
		if err == nil && wasEmpty {
			err = syncFolder(filepath.Dir(lock.path))
		}
		return pathError("append to", lock.path, err)
	}, nil
}

func (l *Lock) append(file *os.File, lines []byte) (wasEmpty bool, err error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return false, err
	}
	var last [1]byte
	if n, _ := file.ReadAt(last[:], size-1); n == 1 && last[0] != '\n' {
		lines = append([]byte{'\n'}, lines...) // a torn line must not swallow this one
	}
	if size%page+int64(len(lines)) > page {
		note := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(size)), uint64(len(lines)))
		l.file.WriteAt(binary.BigEndian.AppendUint32(note, adler32.Checksum(lines[:page-size%page])), 0)
	}
	if _, err := file.Write(lines); err != nil {
		return false, errors.Join(err, file.Truncate(size))
	}
	return size == 0, nil
}

// SIGKILL can end a write between two pages. So an append that spans pages first
// notes in the lock where it starts, its length, and a checksum of its first part.
const page = 4096

// undoTornAppend removes the half of an append that a killed holder left, and
// that nobody was told had succeeded. A log that has been edited since stays.
func (l *Lock) undoTornAppend() {
	defer l.file.Truncate(0)
	var note [20]byte
	if _, err := l.file.ReadAt(note[:], 0); err != nil || note[0] != 0 { // text is the start of a Replace
		return
	}
	start := int64(binary.BigEndian.Uint64(note[:]))
	length := int64(binary.BigEndian.Uint64(note[8:]))
	sum := binary.BigEndian.Uint32(note[16:])
	file, err := os.OpenFile(l.path, os.O_RDWR, 0)
	if err != nil {
		return
	}
	defer file.Close()
	size, _ := file.Seek(0, io.SeekEnd)
	first := make([]byte, page-start%page)
	if _, err := file.ReadAt(first, start); err == nil && size-start < length && size%page == 0 && adler32.Checksum(first) == sum {
		file.Truncate(start)
	}
}

// ReadLog yields the records of the log at path, oldest first. A missing log is
// empty, and a damaged line costs a warning. An error ends the sequence.
func ReadLog[T any](path string) iter.Seq2[T, error] {
	return (&Follower[T]{Path: path}).Read()
}

// A Follower reads a log in instalments as it grows.
type Follower[T any] struct {
	Path string
	// Offset is where the next Read starts. Set it to skip what is there.
	Offset int64
}

// Read yields the records added since the last Read.
func (f *Follower[T]) Read() iter.Seq2[T, error] {
	return records[T](f.Path, f.walk)
}

func (f *Follower[T]) walk(file *os.File, size int64, visit func([]byte, int64) bool) error {
	if size < f.Offset {
		f.Offset = 0 // the log was replaced
	}
	buffer := make([]byte, 0, min(size-f.Offset, chunk))
	for at := f.Offset; at < size; {
		held := len(buffer)
		rest, err := restOfLine(file, held, at, size)
		if err != nil {
			return err
		}
		buffer = append(buffer, make([]byte, min(size-at, max(chunk, rest+1)))...)
		n, err := file.ReadAt(buffer[held:], at)
		at = at + int64(n)
		buffer = buffer[:held+n]
		if err == io.EOF {
			size = at
		} else if err != nil {
			return err
		}
		whole := bytes.LastIndexByte(buffer[held:], '\n') + 1
		if whole == 0 {
			continue
		}
		for line := range bytes.Lines(buffer[:held+whole]) {
			start := f.Offset
			f.Offset += int64(len(line))
			if !visit(line, start) {
				return nil
			}
		}
		buffer = append(buffer[:0], buffer[held+whole:]...)
	}
	// A last line with no end may still be growing, unless it is complete.
	if len(buffer) > 0 {
		start := f.Offset
		if jsonx.Unmarshal(buffer, new(T)) == nil {
			f.Offset += int64(len(buffer))
		}
		visit(buffer, start)
	}
	return nil
}

// ReadLogBackward is [ReadLog] with the newest record first. Its cost follows
// what the caller takes, not the size of the log.
func ReadLogBackward[T any](path string) iter.Seq2[T, error] {
	return ReadSpansBackward[T](path, []Span{{0, math.MaxInt64}})
}

// A Span is whole lines of a log, by their offsets.
type Span struct{ Start, End int64 }

// ReadSpansBackward is [ReadLogBackward] for some spans, which must be in order.
func ReadSpansBackward[T any](path string, spans []Span) iter.Seq2[T, error] {
	return records[T](path, func(file *os.File, size int64, visit func([]byte, int64) bool) error {
		for _, span := range slices.Backward(spans) {
			span.End = min(span.End, size)
			if more, err := span.walkBackward(file, visit); err != nil || !more {
				return err
			}
		}
		return nil
	})
}

func (s Span) walkBackward(file *os.File, visit func([]byte, int64) bool) (more bool, err error) {
	var pending []byte
	for at := s.End; at > s.Start; {
		rest, err := restOfLine(file, len(pending), at, s.Start)
		if err != nil {
			return false, err
		}
		n := min(at-s.Start, max(chunk/4, rest+1))
		at -= n
		block := make([]byte, n, int(n)+len(pending))
		if _, err := file.ReadAt(block, at); err != nil {
			return false, err
		}
		pending = append(block, pending...)
		for end := bytes.LastIndexByte(pending, '\n'); end >= 0; end = bytes.LastIndexByte(pending, '\n') {
			if !visit(pending[end+1:], at+int64(end)+1) {
				return false, nil
			}
			pending = pending[:end]
		}
	}
	return visit(pending, s.Start), nil
}

const chunk = 64 << 10

// restOfLine measures a line of which held bytes have been read, from at towards
// edge, so that one past the limit is refused before it fills memory. While
// little is held it returns 0.
func restOfLine(file *os.File, held int, at, edge int64) (rest int64, err error) {
	if held < chunk {
		return 0, nil
	}
	buffer := make([]byte, chunk)
	for left := max(edge-at, at-edge); left > 0; {
		block := buffer[:min(left, chunk)]
		from := at + rest
		if edge < at {
			from = at - rest - int64(len(block))
		}
		if _, err := file.ReadAt(block, from); err != nil && err != io.EOF {
			return 0, err
		}
		part := bytes.IndexByte(block, '\n')
		left -= int64(len(block))
		switch {
		case part < 0:
			part = len(block)
		case edge < at:
			part = len(block) - 1 - bytes.LastIndexByte(block, '\n')
			left = 0
		default:
			left = 0
		}
		rest += int64(part)
		if int64(held)+rest > maxFile {
			return 0, diag.Hint(fmt.Errorf("%s has a line longer than the limit of %d MiB", file.Name(), maxFile>>20), "remove that line, or move the file aside")
		}
	}
	return rest, nil
}

// A lineWalk calls visit with each line and its offset until visit says stop.
type lineWalk func(file *os.File, size int64, visit func(line []byte, offset int64) bool) error

func records[T any](path string, walk lineWalk) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		file, err := os.Open(path)
		if err != nil {
			if !errors.Is(err, fs.ErrNotExist) {
				yield(none, err)
			}
			return
		}
		defer file.Close()
		size, err := file.Seek(0, io.SeekEnd)
		if err == nil {
			damage := damageReport{file: file}
			err = walk(file, size, func(line []byte, offset int64) bool {
				record, blank, err := DecodeLine[T](line)
				if err != nil {
					damage.warn(offset, err)
				}
				return blank || err != nil || yield(record, nil)
			})
		}
		if err != nil {
			yield(none, err)
		}
	}
}

var errNotUTF8 = errors.New("not UTF-8 text")

// DecodeLine decodes one line of a log.
func DecodeLine[T any](line []byte) (record T, blank bool, err error) {
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
	if len(line) == 0 || string(line) == "null" {
		return record, true, nil
	}
	if !utf8.Valid(line) {
		return record, false, errNotUTF8
	}
	return record, false, jsonx.Unmarshal(line, &record)
}

// A damageReport warns about the first few damaged lines of a log. Finding a
// line's number means reading all before it, so it is done only then.
type damageReport struct {
	file  *os.File
	count int
}

func (d *damageReport) warn(offset int64, cause error) {
	const named = 5
	d.count++
	if d.count > named {
		diag.Warnf("%s: skipped further damaged lines", d.file.Name())
		return
	}
	line, buffer := 1, make([]byte, chunk)
	for before := io.NewSectionReader(d.file, 0, offset); ; {
		n, err := before.Read(buffer)
		line += bytes.Count(buffer[:n], []byte("\n"))
		if err != nil {
			break
		}
	}
	if cause == errNotUTF8 {
		diag.Warnf("skipped %v", &text.EncodingError{Name: d.file.Name(), Line: line})
		return
	}
	diag.Warnf("%s:%d: skipped a damaged line", d.file.Name(), line)
}
