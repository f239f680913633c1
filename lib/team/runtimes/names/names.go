// Package names lists the runtimes, for a program that must tell their names from
// other words and needs nothing else of them.
package names

// All returns the name of every runtime, in the order of their rows.
func All() []string {
	return []string{"claude", "codex", "gemini", "opencode", "pi", "builtin"}
}
