package text

import "fmt"

// The most bytes that a record takes in a one-line field and in a longer one.
const (
	MaxTitle = 2 << 10
	MaxBody  = 256 << 10
)

// Limit returns an error that names what if s has more than most bytes.
func Limit(what, s string, most int) error {
	if len(s) > most {
		return fmt.Errorf("the %s is larger than the limit of %d KiB; shorten it, or name a file that holds the rest", what, most>>10)
	}
	return nil
}
