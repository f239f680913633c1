package disk

import (
	"hash/crc32"
	"iter"
	"os"
)

// A Mark is a place in a log. It no longer fits once the log has been replaced,
// or lines before that place have been added or removed.
type Mark struct {
	Offset int64  `json:"offset"`
	Check  uint32 `json:"check"` // of the bytes just before Offset
}

// MarkAt returns the mark of an offset in the log at path, or the zero mark if
// the log does not reach it.
func MarkAt(path string, offset int64) Mark {
	file, err := os.Open(path)
	if err != nil {
		return Mark{}
	}
	defer file.Close()
	return markIn(file, offset)
}

func markIn(file *os.File, offset int64) Mark {
	before := make([]byte, min(max(offset, 0), page))
	if _, err := file.ReadAt(before, offset-int64(len(before))); err != nil {
		return Mark{}
	}
	return Mark{offset, crc32.ChecksumIEEE(before)}
}

// ReadLogAfter is [ReadLog] from a mark, or from the start if that no longer fits.
func ReadLogAfter[T any](path string, m Mark) iter.Seq2[T, error] {
	return records[T](path, func(file *os.File, size int64, visit func([]byte, int64) bool) error {
		var f Follower[T]
		if markIn(file, m.Offset) == m {
			f.Offset = m.Offset
		}
		return f.walk(file, size, visit)
	})
}
