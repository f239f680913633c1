package promises

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"termlings/lib/cli"
	"termlings/testscripts/scratch"
)

func TestCommandsAndFlags(t *testing.T) {
	p := newProject(t)
	var tools []struct{ Name string }
	scratch.Check(json.Unmarshal([]byte(p.Run("termlings", "help", "--json")), &tools))
	var today []string
	for _, tool := range tools {
		var schema cli.Schema
		scratch.Check(json.Unmarshal([]byte(p.Run("termlings", tool.Name, "schema")), &schema))
		for _, action := range schema.Actions {
			call := tool.Name + " " + action.Name
			for _, name := range append(action.Aliases, action.Name) {
				today = append(today, tool.Name+" "+name)
			}
			place := 0
			for _, in := range action.Inputs {
				today = append(today, strings.Join([]string{call, in.Flag, in.Type}, " "))
				if !in.Required {
					today = append(today, call+" "+in.Flag+" is optional")
				}
				if in.Positional {
					place++
					today = append(today, fmt.Sprint(call, " ", in.Flag, " is word ", place))
				}
				for _, choice := range in.Choices {
					today = append(today, call+" "+in.Flag+"="+choice)
				}
			}
		}
	}
	keeps(t, "commands.txt", today)
}
