package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
)

// Add puts an entry at the end of the list at path, and returns its server. The rest of
// the file stays as it is written, comments included.
func Add(path, name string, entry json.RawMessage) (added Server, err error) {
	err = edit(path, func(data []byte) ([]byte, error) {
		data, list := serversIn(data)
		if slices.ContainsFunc(list.members, func(m span) bool { return m.key == name }) {
			return nil, diag.Hint(fmt.Errorf("%s has a server named %q", path, name), "remove it first, or choose another name")
		}
		data = list.append(data, "    ", name, entry)
		servers, err := parseConfig(path, data)
		if err == nil {
			added = servers[len(servers)-1]
			if !bytes.Contains(entry, []byte("${")) { // a variable may be set later
				_, err = added.transport()
			}
		}
		return data, err
	})
	return added, err
}

// Remove takes the entries with that name out of the list at path.
func Remove(path, name string) error {
	return edit(path, func(data []byte) ([]byte, error) {
		for removed := false; ; removed = true {
			var list object
			data, list = serversIn(data)
			names := list.keys()
			if i := slices.Index(names, name); i >= 0 {
				data = list.remove(data, i)
			} else if removed {
				return data, nil
			} else {
				return nil, diag.Unknown("MCP server", name, names, "it is not in "+path)
			}
		}
	})
}

// edit changes only a file that can be read, and only into one that can.
func edit(path string, change func([]byte) ([]byte, error)) error {
	lock, err := disk.Acquire(disk.Resolve(path))
	if err != nil {
		return err
	}
	defer lock.Release()
	mode := disk.Durable
	data, err := disk.Settings.Read(path)
	if errors.Is(err, fs.ErrNotExist) && filepath.Base(path) != ProjectFile {
		mode = disk.Secret // it may hold keys
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := parseConfig(path, data); err != nil {
		return err
	}
	data, _ = text.UTF8(path, data) // it has been parsed
	if data, err = change(data); err != nil {
		return err
	}
	if _, err := parseConfig(path, data); err != nil {
		return err
	}
	return lock.Replace(data, mode)
}

// An object says where a JSON object and its members are in a file.
type object struct {
	open    int // just after its brace
	members []span
}

// A span is a member, from the quote of its key to the end of its value.
type span struct {
	key               string
	start, value, end int
}

// objectAt reads the object at offset in data, which has been parsed before.
func objectAt(data []byte, offset int) (o object) {
	data = strict(data)
	decoder := json.NewDecoder(bytes.NewReader(data[offset:]))
	at := func() int { return offset + int(decoder.InputOffset()) }
	decoder.Token()
	o.open = at()
	for before := o.open; decoder.More(); before = at() {
		var value json.RawMessage
		key, _ := decoder.Token()
		if decoder.Decode(&value) != nil {
			break
		}
		o.members = append(o.members, span{fmt.Sprint(key), before + bytes.IndexByte(data[before:], '"'), at() - len(value), at()})
	}
	return o
}

// serversIn finds mcpServers, which it adds if the file lacks it.
func serversIn(data []byte) ([]byte, object) {
	const key = "mcpServers"
	if plain := bytes.TrimSpace(strict(data)); len(plain) == 0 {
		data = append(bytes.TrimLeft(append(data, '\n'), "\n"), "{}\n"...)
	} else if plain[0] != '{' { // null
		data = []byte("{}\n")
	}
	top := objectAt(data, 0)
	for _, member := range slices.Backward(top.members) {
		if member.key == key && data[member.value] != '{' { // null
			return serversIn(slices.Replace(data, member.value, member.end, '{', '}'))
		} else if member.key == key {
			return data, objectAt(data, member.value)
		}
	}
	return serversIn(top.append(data, "  ", key, []byte("{}")))
}

func (o object) keys() (keys []string) {
	for _, member := range o.members {
		keys = append(keys, member.key)
	}
	return keys
}

func (o object) append(data []byte, indent, key string, value json.RawMessage) []byte {
	var indented bytes.Buffer
	json.Indent(&indented, value, indent, "  ")
	member := fmt.Sprintf("\n%s%s: %s", indent, jsonx.Quote(key), &indented)
	if len(o.members) > 0 {
		return slices.Insert(data, o.members[len(o.members)-1].end, []byte(","+member)...)
	}
	if data[o.open] == '}' {
		member += "\n" + indent[2:]
	}
	return slices.Insert(data, o.open, []byte(member)...)
}

// remove takes out a member with its comma: the one after it, or for the last the one before.
func (o object) remove(data []byte, i int) []byte {
	member := o.members[i]
	plain := withoutComments(data)
	comma := member.end + bytes.IndexAny(plain[member.end:], ",}")
	hasOwn := plain[comma] == ','
	if hasOwn {
		data = slices.Delete(data, comma, comma+1)
	}
	start := member.start
	if rest := bytes.TrimLeft(data[member.end:], " \t\r"); bytes.HasPrefix(rest, []byte("\n")) { // its line goes too
		start = len(bytes.TrimRight(data[:start], " \t\r\n"))
	}
	data = slices.Delete(data, start, member.end)
	if !hasOwn && i > 0 {
		comma = bytes.LastIndexByte(plain[:member.start], ',')
		data = slices.Delete(data, comma, comma+1)
	}
	return data
}
