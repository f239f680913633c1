package runtimes

import (
	"bytes"
	"errors"
	"io/fs"
	"unicode"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
)

// readCommented reads a settings file that may have comments. One that is missing leaves v as it is.
func readCommented(path string, v any) error {
	content, err := disk.Settings.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return decodeCommented(path, content, v)
}

func decodeCommented(path string, content []byte, v any) error {
	plain := withoutComments(content)
	if len(bytes.TrimSpace(plain)) == 0 {
		return nil
	}
	return disk.DecodeJSON(path, plain, v)
}

// withoutComments blanks the comments and trailing commas of JSON, so that an error still names its line.
func withoutComments(content []byte) []byte {
	out := bytes.Clone(content)
	comma := -1 // the last one, while only blanks have followed
	for i := 0; i < len(out); i++ {
		switch rest := out[i:]; {
		case bytes.HasPrefix(rest, []byte("//")):
			blankThrough(rest, "\n")
		case bytes.HasPrefix(rest, []byte("/*")):
			copy(rest, "  ")
			blankThrough(rest, "*/")
		case rest[0] == '"':
			for i++; i < len(out) && out[i] != '"'; i++ {
				if out[i] == '\\' {
					i++
				}
			}
			comma = -1
		case rest[0] == ',':
			comma = i
		case (rest[0] == '}' || rest[0] == ']') && comma >= 0:
			out[comma] = ' '
			comma = -1
		case !unicode.IsSpace(rune(rest[0])):
			comma = -1
		}
	}
	return out
}

func blankThrough(s []byte, end string) {
	if at := bytes.Index(s, []byte(end)); at >= 0 {
		s = s[:at+len(end)]
	}
	for i := range s {
		if s[i] != '\n' {
			s[i] = ' '
		}
	}
}

// withoutMembers drops the members at a path below each entry of a top-level table.
func withoutMembers(settings jsonx.Object, table string, paths ...[]string) jsonx.Object {
	var entries jsonx.Object
	jsonx.Unmarshal(settings.Get(table), &entries) // the runtime reports one that is no table
	for _, entry := range entries {
		for _, path := range paths {
			settings = settings.Without(append([]string{table, entry.Key}, path...))
		}
	}
	return settings
}
