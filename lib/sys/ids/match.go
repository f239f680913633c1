package ids

import (
	"fmt"
	"strings"

	"termlings/lib/sys/diag"
)

// Match returns the index of the record that typed stands for: its whole id, or
// else the start of one id or of that id's random part. What names the kind of
// record in errors, and lister is the command that lists them.
func Match[T any](records []T, id func(T) string, typed, what, lister string) (int, error) {
	var found []int
	for i, record := range records {
		whole := id(record)
		if whole == typed {
			return i, nil
		}
		if typed != "" && (strings.HasPrefix(whole, typed) || strings.HasPrefix(whole[strings.LastIndexAny(whole, "_-")+1:], typed)) {
			found = append(found, i)
		}
	}
	switch len(found) {
	case 0:
		return 0, diag.Hint(fmt.Errorf("no %s has the id %.80q", what, typed), "'termlings %s' shows the ids", lister)
	case 1:
		return found[0], nil
	}
	return 0, diag.Hint(fmt.Errorf("%q is ambiguous: it fits %d ids, such as %s and %s", typed, len(found), id(records[found[0]]), id(records[found[1]])),
		"give more of the id")
}
