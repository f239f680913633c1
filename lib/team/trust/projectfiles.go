package trust

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
)

func readInclude(path string, data []byte) (found set, err error) {
	patterns, err := text.Decode(path, data)
	found.addPatterns("", strings.Split(patterns, "\n"))
	return found, err
}

// readSettings takes a runtime's JSON two levels deep, so that each hook, server,
// variable and permission is one capability. What is not plain JSON counts by line.
func readSettings(path string, data []byte) (found set, err error) {
	var top map[string]json.RawMessage
	if jsonx.Unmarshal(data, &top) != nil {
		return readLines(path, data)
	}
	for _, key := range slices.Sorted(maps.Keys(top)) {
		var members map[string]json.RawMessage
		if jsonx.Unmarshal(top[key], &members) != nil {
			found.grant("", key, compact(top[key]))
		}
		for _, name := range slices.Sorted(maps.Keys(members)) {
			switch setting := key + "." + name; {
			case setting == "permissions.deny", setting == "permissions.ask":
				found.restrict("", setting, elements(members[name])...)
			case key == "permissions", key == "hooks":
				found.grant("", setting, elements(members[name])...)
			default:
				found.grant("", setting, compact(members[name]))
			}
		}
	}
	return found, nil
}

func compact(value json.RawMessage) string {
	var out bytes.Buffer
	json.Compact(&out, value)
	return out.String()
}

// readLines is for a file whose language we do not know, in which any change may
// widen. Each line counts too, so that editing one does not vouch for the others.
func readLines(_ string, data []byte) (found set, err error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, nil
	}
	if !bytes.Contains(data, []byte{0}) {
		for line := range strings.Lines(text.Lossy(string(data))) {
			found.grant("", "line", strings.TrimSpace(line))
		}
	}
	found.grant("", digestKey, digest(data))
	return found, nil
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }
