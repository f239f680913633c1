package workspace

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
)

// Misspelt returns an error if one of the unknown keys below prefix, in the file at
// path, is or is near a key of places. Its value there is what was likely meant.
func Misspelt(path, prefix string, unknown jsonx.Object, places map[string]string) error {
	for _, member := range unknown {
		near := text.Nearest(strings.TrimSpace(member.Key), slices.Sorted(maps.Keys(places)))
		if near != "" {
			return unknownKey(path, prefix+member.Key, places[near])
		}
	}
	return nil
}

func unknownKey(path, key, meant string) error {
	return diag.Hint(fmt.Errorf("%s: unknown key %q", path, key), "did you mean %q?", meant)
}
