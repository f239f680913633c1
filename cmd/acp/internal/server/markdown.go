package server

import "strings"

// ticksAround returns more backticks than any run of them in s, and at least least.
func ticksAround(s string, least int) string {
	run := 0
	for _, r := range s {
		run++
		if r != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// quoted returns s as code within one line of Markdown.
func quoted(s string) string {
	s = strings.ReplaceAll(s, "\n", "␊")
	ticks := ticksAround(s, 1)
	if len(ticks) > 1 {
		s = " " + s + " "
	}
	return ticks + s + ticks
}

// fenced returns s as a block of code in Markdown.
func fenced(language, s string) string {
	fence := ticksAround(s, 3)
	return fence + language + "\n" + strings.TrimSuffix(s, "\n") + "\n" + fence + "\n"
}
