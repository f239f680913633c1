// Memory keeps notes that outlast an agent's session.
package main

import (
	"termlings/lib/sys/cli"
	"termlings/lib/team/gate"
)

func main() {
	gate.Main(cli.Tool{Name: "memory", App: "memory", Summary: "notes that outlast a session", Default: "list", Actions: []cli.Action{
		{Name: "add", Aliases: []string{"create"}, Summary: "store a note", Who: cli.Agent, Body: true, Run: gate.Do(add),
			Examples: []string{"termlings memory add project 'CSV exports need a BOM for Excel' --tags csv,export"}},
		{Name: "search", Summary: "find notes, the best first", Who: cli.Agent, Run: gate.Do(search), Examples: []string{"termlings memory search csv export"}},
		{Name: "list", Summary: "list notes, the latest first", Who: cli.Agent, Run: gate.Do(list)},
		{Name: "show", Summary: "print one note", Who: cli.Agent, Run: gate.Do(show)},
		{Name: "edit", Summary: "change a note", Who: cli.Agent, Body: true, Run: gate.Do(edit)},
		{Name: "delete", Summary: "remove a note", Who: cli.Agent, Run: gate.Do(remove)},
		{Name: "history", Summary: "list changes, the latest first", Who: cli.Agent, Run: gate.Do(history)},
		{Name: "collections", Summary: "list collections", Who: cli.Agent, Run: gate.Do(listCollections)},
		{Name: "collection-create", Summary: "add a collection", Who: cli.Agent, Body: true, Run: gate.Do(createCollection)},
		{Name: "qmd.status", Aliases: []string{"qmd"}, Summary: "say whether qmd is installed", Who: cli.Agent, Run: gate.Do(qmdStatus)},
		{Name: "qmd.sync", Summary: "export the notes as Markdown, and give them to qmd", Who: cli.Agent, Run: gate.Do(qmdSync)},
		{Name: "qmd.query", Summary: "search with qmd", Who: cli.Agent, Run: gate.Do(qmdQuery)},
	}})
}
