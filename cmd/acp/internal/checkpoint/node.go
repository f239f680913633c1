// Package checkpoint records the states of a work tree, compares them, and puts
// files back. It runs no program and follows no link, since commands that are not
// trusted write that tree, and it leaves git's own files alone.
package checkpoint

import (
	"crypto/sha256"
	"encoding/binary"
	"sort"
	"strings"
)

// A Kind is what a path is.
type Kind byte

const (
	Absent Kind = iota
	File
	Link
	Folder
	// Skipped is something that is there but not held, and all below it: it is
	// ignored by git, too large, unreadable, or a device.
	Skipped
)

type sum [sha256.Size]byte

// A State is all that is restored of a path.
type State struct {
	Kind Kind
	Perm uint16
	sum  sum // of a file's content or a link's target
}

func (s State) held() bool { return s.Kind != Absent && s.Kind != Skipped }

// A stamp changes whenever a file does. The zero stamp matches no file.
type stamp struct{ size, modified, changed, inode int64 }

// A node is one entry of a folder. A folder's sum is that of its encoded entries,
// so checkpoints share all that has not changed.
type node struct {
	name string
	State
	stamp    stamp
	children []node // in order of name; nil until they are loaded
	unsaved  bool
}

func (n *node) state() State {
	if n.Kind == Folder {
		return State{Kind: Folder, Perm: n.Perm}
	}
	return n.State
}

// child returns an entry of a folder that is loaded, or an absent one.
func (n *node) child(name string) *node {
	if n.Kind == Skipped {
		return n
	}
	i, found := sort.Find(len(n.children), func(i int) int { return strings.Compare(name, n.children[i].name) })
	if !found {
		return new(node)
	}
	return &n.children[i]
}

const fixedSize = 1 + 2 + sha256.Size + 4*8

func encode(entries []node) []byte {
	data := make([]byte, 0, len(entries)*(fixedSize+16))
	for _, n := range entries {
		data = append(data, byte(n.Kind))
		data = binary.LittleEndian.AppendUint16(data, n.Perm)
		data = append(data, n.sum[:]...)
		for _, number := range [...]int64{n.stamp.size, n.stamp.modified, n.stamp.changed, n.stamp.inode} {
			data = binary.LittleEndian.AppendUint64(data, uint64(number))
		}
		data = append(append(data, n.name...), 0)
	}
	return data
}

func decode(data []byte) ([]node, error) {
	entries, all := make([]node, 0, len(data)/fixedSize), string(data)
	for at := 0; at < len(data); {
		if len(data)-at <= fixedSize {
			return nil, errDamaged
		}
		fixed := data[at : at+fixedSize]
		name, _, ended := strings.Cut(all[at+fixedSize:], "\x00")
		n := node{name: name, State: State{Kind(fixed[0]), binary.LittleEndian.Uint16(fixed[1:]), sum(fixed[3:])}}
		number := func(i int) int64 { return int64(binary.LittleEndian.Uint64(fixed[3+sha256.Size+8*i:])) }
		n.stamp = stamp{number(0), number(1), number(2), number(3)}
		inOrder := len(entries) == 0 || entries[len(entries)-1].name < name
		if !ended || !inOrder || name == "" || name == "." || name == ".." || strings.Contains(name, "/") || n.Kind == Absent || n.Kind > Skipped {
			return nil, errDamaged
		}
		entries = append(entries, n)
		at += fixedSize + len(name) + 1
	}
	return entries, nil
}
