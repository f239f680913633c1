// Package ids makes the random parts of record ids. They are unique, not secret.
package ids

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// Hex returns n random lower-case hex digits.
func Hex(n int) string { return random(n, 16) }

// Stamped returns prefix_MILLISECONDS_RANDOM with n random base-36 digits.
func Stamped(prefix string, at time.Time, n int) string {
	return fmt.Sprintf("%s_%d_%s", prefix, at.UnixMilli(), random(n, 36))
}

// UUID returns a version 4 UUID.
func UUID() string {
	return fmt.Sprintf("%s-%s-4%s-%x%s-%s", Hex(8), Hex(4), Hex(3), 8+rand.IntN(4), Hex(3), Hex(12))
}

// The runtime seeds math/rand/v2 from the operating system.
func random(n, base int) string {
	digits := make([]byte, n)
	for i := range digits {
		digits[i] = "0123456789abcdefghijklmnopqrstuvwxyz"[rand.IntN(base)]
	}
	return string(digits)
}
