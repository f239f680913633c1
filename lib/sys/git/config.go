package git

import (
	"slices"
	"strings"
)

// ConfigText returns keys and values in the form of .git/config. Of a key that is
// given twice, only the last value is kept.
func ConfigText(settings [][2]string) string {
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	var text strings.Builder
	for i, setting := range settings {
		key := setting[0]
		if slices.ContainsFunc(settings[i+1:], func(later [2]string) bool { return strings.EqualFold(later[0], key) }) {
			continue
		}
		lastDot := strings.LastIndex(key, ".")
		section, subsection, hasSubsection := strings.Cut(key[:lastDot], ".")
		if hasSubsection {
			section += ` "` + quoted.Replace(subsection) + `"`
		}
		text.WriteString("[" + section + "]\n\t" + key[lastDot+1:] + ` = "` + quoted.Replace(setting[1]) + "\"\n")
	}
	return text.String()
}
