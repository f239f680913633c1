package checkpoint

import (
	"encoding/binary"
	"strings"
)

// trackedPaths returns the paths in git's index, in order, or nil if it cannot be
// read. The format is in gitformat-index(5). Asking git would run what the
// repository's configuration names.
func trackedPaths(index []byte) []string {
	const sha1Size, sha256Size = 20, 32
	if paths := readIndex(index, sha1Size); paths != nil {
		return paths
	}
	return readIndex(index, sha256Size)
}

func readIndex(index []byte, idSize int) (paths []string) {
	const headerSize, statSize, extended, longName, longestPath = 12, 40, 0x4000, 0xfff, 16 << 10
	if len(index) < headerSize || string(index[:4]) != "DIRC" {
		return nil
	}
	version, count := binary.BigEndian.Uint32(index[4:]), binary.BigEndian.Uint32(index[8:])
	rest, path := string(index[headerSize:]), ""
	for range min(count, mostEntries) {
		at := statSize + idSize + 2
		if len(rest) < at+2 {
			return nil
		}
		flags := int(rest[at-2])<<8 | int(rest[at-1])
		if flags&extended != 0 {
			at += 2
		}
		shared := 0
		if version == 4 { // a path starts as the one before does
			dropped, size := offsetNumber(rest[at:])
			shared = len(path) - dropped
			at += size
		}
		own, _, ended := strings.Cut(rest[at:], "\x00")
		if !ended || shared < 0 {
			return nil
		}
		path = path[:shared] + own
		at += len(own) + 1
		if version != 4 {
			at = (at + 7) &^ 7
		}
		if at > len(rest) || min(len(path), longName) != flags&longName || path == "" || len(path) > longestPath {
			return nil
		}
		paths = append(paths, path)
		rest = rest[at:]
	}
	return paths
}

// offsetNumber reads one of git's numbers of variable length, as far as a path could need.
func offsetNumber(s string) (number, size int) {
	for size < min(len(s), 3) {
		number = number<<7 | int(s[size]&0x7f)
		size++
		if s[size-1]&0x80 == 0 {
			break
		}
		number++
	}
	return number, size
}
