package runtimes

import (
	"slices"
	"strconv"
	"strings"

	"termlings/lib/sys/pattern"
)

const versionNumber pattern.Regexp = `\d+(\.\d+)+`

// CompareVersion compares the version that the program has printed with the tested one. It is
// false if that has no number.
func (r Runtime) CompareVersion(printed string) (order int, found bool) {
	numbers := func(version string) (all []int) {
		for part := range strings.SplitSeq(version, ".") {
			n, _ := strconv.Atoi(part)
			all = append(all, n)
		}
		return all
	}
	version := versionNumber.Compiled().FindString(printed)
	return slices.Compare(numbers(version), numbers(r.Tested)), version != ""
}
