package git

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Objects reads a repository that somebody may have forged. Git mostly believes that an
// object is what its file's name says. Here one counts only if it hashes to its id.
type Objects struct {
	// CatFile returns what git cat-file --batch prints for ids.
	CatFile func(ids []string) string

	// known holds the zero object for an id that could not be read.
	known map[string]object
}

type object struct{ kind, content string }

// NoSHA1 and NoSHA256 are the ids that stand for no object.
var NoSHA1, NoSHA256 = strings.Repeat("0", 2*sha1.Size), strings.Repeat("0", 2*sha256.Size)

// BlobID returns the id of a file's content, in a repository whose ids are like another.
func BlobID(content, like string) string { return object{"blob", content}.id(like) }

func (o object) id(like string) string {
	sum := sha1.New()
	if len(like) == hex.EncodedLen(sha256.Size) {
		sum = sha256.New()
	}
	fmt.Fprintf(sum, "%s %d\x00%s", o.kind, len(o.content), o.content)
	return hex.EncodeToString(sum.Sum(nil))
}

// Load reads many objects with one run of git, where the other methods need one for each.
func (o *Objects) Load(ids ...string) {
	if o.known == nil {
		o.known = map[string]object{}
	}
	var wanted []string
	for _, id := range ids {
		if _, isKnown := o.known[id]; !isKnown {
			o.known[id] = object{}
			wanted = append(wanted, id)
		}
	}
	if len(wanted) == 0 {
		return
	}
	for rest := o.CatFile(wanted); rest != ""; {
		var head string
		head, rest, _ = strings.Cut(rest, "\n")
		fields := strings.Fields(head)
		if len(fields) != 3 { // it is missing
			continue
		}
		size, err := strconv.Atoi(fields[2])
		if err != nil || size < 0 || size > len(rest) {
			return
		}
		found := object{fields[1], rest[:size]}
		o.known[found.id(fields[0])] = found
		rest = rest[size:]
	}
}

func (o *Objects) read(id string, kinds ...string) (content string, ok bool) {
	o.Load(id)
	found := o.known[id]
	return found.content, slices.Contains(kinds, found.kind)
}

// Blob returns the content of a file.
func (o *Objects) Blob(id string) (content string, ok bool) { return o.read(id, "blob") }

// headers returns the values of some keys of a commit or a tag.
func (o *Objects) headers(id string, keys ...string) (values []string) {
	content, ok := o.read(id, "commit", "tag")
	if !ok {
		return nil
	}
	head, _, _ := strings.Cut(content, "\n\n")
	for line := range strings.SplitSeq(head, "\n") {
		if key, value, _ := strings.Cut(line, " "); slices.Contains(keys, key) {
			values = append(values, value)
		}
	}
	return values
}

// Parents returns those of a commit, or what a tag names.
func (o *Objects) Parents(id string) []string { return o.headers(id, "parent", "object") }

// LoadTrees reads all that EntryAt needs for some paths in each of some commits, with one
// run of git for each level of directories.
func (o *Objects) LoadTrees(paths map[string][]string) {
	o.Load(slices.Collect(maps.Keys(paths))...)
	for depth := 0; ; depth++ {
		var trees []string
		for commit := range paths {
			for _, path := range paths[commit] {
				names := strings.Split(path, "/")
				if depth >= len(names) {
					continue
				}
				if entry, _ := o.descend(commit, names[:depth]); entry.Mode == directory {
					trees = append(trees, entry.ID)
				}
			}
		}
		if len(trees) == 0 {
			return
		}
		o.Load(trees...)
	}
}

// directory is the mode of one, as a tree spells it.
const directory = "40000"

// EntryAt returns what a commit has at a path, which is the zero entry if it has nothing.
// It fails if an object on the way cannot be read.
func (o *Objects) EntryAt(commit, path string) (entry Entry, ok bool) {
	entry, ok = o.descend(commit, strings.Split(path, "/"))
	if entry.ID != "" {
		entry.Path = path
	}
	return entry, ok
}

func (o *Objects) descend(commit string, names []string) (entry Entry, ok bool) {
	trees := o.headers(commit, "tree")
	if len(trees) == 0 {
		return Entry{}, false
	}
	entry = Entry{Mode: directory, ID: trees[0]}
	for _, name := range names {
		if entry.Mode != directory {
			return Entry{}, true
		}
		tree, ok := o.read(entry.ID, "tree")
		if !ok {
			return Entry{}, false
		}
		entry = entryIn(tree, name, hex.DecodedLen(len(commit)))
	}
	return entry, true
}

// entryIn searches a tree, in which each entry is a mode, a space, a name, a zero and an id.
func entryIn(tree, name string, idSize int) Entry {
	for {
		head, rest, found := strings.Cut(tree, "\x00")
		if !found || len(rest) < idSize {
			return Entry{}
		}
		if mode, named, _ := strings.Cut(head, " "); named == name {
			return Entry{Mode: mode, ID: hex.EncodeToString([]byte(rest[:idSize]))}
		}
		tree = rest[idSize:]
	}
}
