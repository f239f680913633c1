package git

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The modes of a tree's entries that are not plain files.
const (
	Absent    = "000000"
	Link      = "120000"
	Submodule = "160000"
)

// An Entry is one file of a tree.
type Entry struct {
	Path string
	Mode string
	ID   string
}

// Entries returns every file of a tree or commit.
func (r Repo) Entries(tree string) ([]Entry, error) {
	output, err := r.Run("ls-tree", "-r", "-z", "--full-tree", tree)
	var entries []Entry
	for _, record := range Records(output) {
		head, path, _ := strings.Cut(record, "\t")
		if words := strings.Fields(head); len(words) == 3 {
			entries = append(entries, Entry{Path: path, Mode: words[0], ID: words[2]})
		}
	}
	return entries, err
}

// A Change is one path that differs between two trees.
type Change struct {
	// Entry is the path as it is afterwards.
	Entry
	OldMode string
}

// Changes compares two trees or commits. A rename is a deletion and an addition.
func (r Repo) Changes(old, new string) ([]Change, error) {
	output, err := r.Run("diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none", old, new)
	var changes []Change
	for records := Records(output); len(records) >= 2; records = records[2:] {
		if words := strings.Fields(strings.TrimPrefix(records[0], ":")); len(words) == 5 {
			changes = append(changes, Change{Entry{Path: records[1], Mode: words[1], ID: words[3]}, words[0]})
		}
	}
	return changes, err
}

// Uncommitted returns the paths that differ from HEAD in the index or the work
// tree. The options are those of git status.
func (r Repo) Uncommitted(options ...string) ([]string, error) {
	output, err := r.Run(append([]string{"status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=all"}, options...)...)
	var paths []string
	for _, record := range Records(output) {
		paths = append(paths, record[min(len("XY "), len(record)):])
	}
	return paths, err
}

// LinkTargets returns where each symbolic link among entries leads, by its path.
func (r Repo) LinkTargets(entries []Entry) (map[string]string, error) {
	targets := map[string]string{}
	entries = slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Mode != Link })
	if len(entries) == 0 {
		return targets, nil
	}
	var input strings.Builder
	for _, link := range entries {
		input.WriteString(link.ID + "\n")
	}
	output, err := r.Feed(input.String(), "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	for _, link := range entries {
		head, rest, _ := strings.Cut(output, "\n")
		size, err := strconv.Atoi(head)
		if err != nil || size > len(rest) {
			return nil, fmt.Errorf("git cannot read the link %s", link.Path)
		}
		targets[link.Path] = rest[:size]
		output = strings.TrimPrefix(rest[size:], "\n")
	}
	return targets, nil
}
