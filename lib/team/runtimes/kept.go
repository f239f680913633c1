package runtimes

import "strings"

// IsTranscript reports whether a file in a runtime's own directory is part of what a
// [Transcript] reads, or of what a conversation is resumed from.
func IsTranscript(name string) bool {
	return strings.HasSuffix(name, ".jsonl") || strings.HasPrefix(name, "sessions/") || strings.HasPrefix(name, "current-")
}

// Program returns the first program of the command's that somebody must install, or "".
func (c Command) Program() string {
	switch {
	case len(c.Wrapper) > 0:
		return c.Wrapper[0]
	case c.Runtime.tool != "" && c.Runtime.acp == nil:
		return ""
	}
	return c.Words[0]
}
