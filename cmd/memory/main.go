// Memory keeps notes that outlast an agent's session.
package main

import (
	"termlings/lib/cli"
	"termlings/lib/tool"
)

func main() {
	tool.Main(cli.Tool{Name: "memory", App: "memory", Summary: "notes that outlast a session", Default: "list", Actions: []cli.Action{
		{Name: "add", Aliases: []string{"create"}, Summary: "store a note", Who: cli.Agent, Body: true, Run: tool.Do(add),
			Examples: []string{"termlings memory add project 'CSV exports need a BOM for Excel' --tags csv,export"}},
		{Name: "search", Summary: "find notes, the best first", Who: cli.Agent, Run: tool.Do(search), Examples: []string{"termlings memory search csv export"}},
		{Name: "list", Summary: "list notes, the latest first", Who: cli.Agent, Run: tool.Do(list)},
		{Name: "show", Summary: "print one note", Who: cli.Agent, Run: tool.Do(show)},
		{Name: "edit", Summary: "change a note", Who: cli.Agent, Body: true, Run: tool.Do(edit)},
		{Name: "delete", Summary: "remove a note", Who: cli.Agent, Run: tool.Do(remove)},
		{Name: "history", Summary: "list changes, the latest first", Who: cli.Agent, Run: tool.Do(history)},
		{Name: "collections", Summary: "list collections", Who: cli.Agent, Run: tool.Do(listCollections)},
		{Name: "collection-create", Summary: "add a collection", Who: cli.Agent, Body: true, Run: tool.Do(createCollection)},
		{Name: "qmd.status", Aliases: []string{"qmd"}, Summary: "say whether qmd is installed", Who: cli.Agent, Run: tool.Do(qmdStatus)},
		{Name: "qmd.sync", Summary: "export the notes as Markdown, and give them to qmd", Who: cli.Agent, Run: tool.Do(qmdSync)},
		{Name: "qmd.query", Summary: "search with qmd", Who: cli.Agent, Run: tool.Do(qmdQuery)},
	}})
}
