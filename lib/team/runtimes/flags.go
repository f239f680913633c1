package runtimes

import (
	"slices"
	"strings"
)

// HasFlag reports whether a command has one of the flags, with or without a value.
func HasFlag(args []string, flags ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(flags, name)
	})
}

// CutFlag removes a flag and its value from args.
func CutFlag(args []string, flag string) (rest []string, value string) {
	for i := 0; i < len(args); i++ {
		if joined, ok := strings.CutPrefix(args[i], flag+"="); ok {
			value = joined
		} else if args[i] == flag && i+1 < len(args) {
			value, i = args[i+1], i+1
		} else {
			rest = append(rest, args[i])
		}
	}
	return rest, value
}

// flagValues returns the value of each use of the flags.
func flagValues(args []string, flags ...string) (values []string) {
	for i, arg := range args {
		if name, joined, found := strings.Cut(arg, "="); found && slices.Contains(flags, name) {
			values = append(values, joined)
		} else if slices.Contains(flags, arg) && i+1 < len(args) {
			values = append(values, args[i+1])
		}
	}
	return values
}
