package runtimes

import (
	"cmp"
	"encoding/json"
	"strings"

	"termlings/lib/sys/jsonx"
)

// These read what vendors' agents put in ACP's free-form fields.

// Reason returns why an agent asks for permission, less the list of its options' inner
// names with which Codex ends that.
func Reason(why string) string {
	before, names, _ := strings.Cut("\n"+why, "\nAvailable Decisions: ")
	if strings.Contains(names, " ") {
		return why
	}
	return strings.TrimPrefix(before, "\n")
}

// Output returns the text in a call's raw output.
func Output(raw json.RawMessage) (output string) {
	var fields struct {
		Formatted  string `json:"formatted_output"`
		Aggregated string `json:"aggregated_output"`
		Output     string `json:"output"`
		Stdout     string `json:"stdout"`
		Stderr     string `json:"stderr"`
	}
	if jsonx.Unmarshal(raw, &output) != nil {
		jsonx.Unmarshal(raw, &fields)
	}
	return cmp.Or(output, fields.Formatted, fields.Aggregated, fields.Output, fields.Stdout+fields.Stderr)
}
