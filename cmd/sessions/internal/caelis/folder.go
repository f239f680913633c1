package caelis

import (
	"bytes"
	"crypto/sha1"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"termlings/lib/sys/disk"
)

// A shelf is the folder of the sessions of one working folder. Its name ends in a
// hash of that, and the path itself is only in an SQLite file that may be missing.
type shelf string

func (s shelf) isFor(dir string) bool {
	sum := sha1.Sum([]byte(dir))
	return strings.HasSuffix(string(s), fmt.Sprintf("-%x", sum[:8]))
}

// workingFolder tries the paths that are at hand against the hash. It is empty if none fits.
func (s shelf) workingFolder(guess string) string {
	const longestPath = 1024
	current, _ := os.Getwd()
	if dir := s.inPaths([]byte(`"` + guess + `" "` + current + `"`)); dir != "" {
		return dir
	}
	// In a row of the index, the path is the first after the shelf's name, and nothing marks its end.
	for _, name := range []string{"session_index.db", "session_index.db-wal"} {
		index, _ := disk.Read(filepath.Join(filepath.Dir(string(s)), name))
		for _, row := range bytes.Split(index, []byte(filepath.Base(string(s))))[1:] {
			start := max(bytes.IndexByte(row, '/'), 0)
			for end := start + 1; end <= min(len(row), start+longestPath); end++ {
				if s.isFor(string(row[start:end])) {
					return string(row[start:end])
				}
			}
		}
	}
	folders, _ := disk.Folders(string(s))
	for _, folder := range append(folders, ".tasks") {
		files, _ := disk.Files(filepath.Join(string(s), folder), "")
		for _, name := range files {
			data, _ := disk.Read(filepath.Join(string(s), folder, name))
			if dir := s.inPaths(data); dir != "" {
				return dir
			}
		}
	}
	return ""
}

// inPaths tries each quoted absolute path in data, and the folders above it.
func (s shelf) inPaths(data []byte) string {
	const longestPath = 4096
	for quoted := range bytes.SplitSeq(data, []byte(`"`)) {
		if !bytes.HasPrefix(quoted, []byte("/")) || len(quoted) > longestPath {
			continue
		}
		for path := filepath.Clean(string(quoted)); ; path = filepath.Dir(path) {
			if s.isFor(path) {
				return path
			} else if path == "/" {
				break
			}
		}
	}
	return ""
}
