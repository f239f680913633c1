// Crm keeps records of people, organisations and deals, with their links,
// timelines and follow-ups.
package main

import (
	"termlings/lib/sys/cli"
	"termlings/lib/team/due"
	"termlings/lib/team/gate"
)

func main() {
	gate.Main(cli.Tool{Name: "crm", App: "crm", Summary: "people, organisations and follow-ups", Default: "list", Actions: []cli.Action{
		{Name: "list", Summary: "list records, those to follow up first", Who: cli.Agent, Run: gate.Do(list), Examples: []string{"termlings crm list --type org --query acme"}},
		{Name: "show", Summary: "print one record", Who: cli.Agent, Run: gate.Do(show)},
		{Name: "create", Summary: "add a record", Who: cli.Agent, Body: true, Run: gate.Do(create), Examples: []string{"termlings crm create org Acme --stage lead --tags b2b"}},
		{Name: "set", Summary: "change one field", Who: cli.Agent, Body: true, Run: gate.Do(set), Examples: []string{"termlings crm set org/acme attrs.seats 40"}},
		{Name: "unset", Summary: "remove one field", Who: cli.Agent, Body: true, Run: gate.Do(unset)},
		{Name: "note", Summary: "add a note to the timeline", Who: cli.Agent, Body: true, Run: gate.Do(note)},
		{Name: "followup", Summary: "plan or clear the next step", Who: cli.Agent, Body: true, Run: gate.Do(followup),
			Examples: []string{"termlings crm followup org/acme 'tomorrow 9:00' 'Send the quote'"}},
		{Name: "timeline", Summary: "list what happened to a record, the latest first", Who: cli.Agent, Run: gate.Do(timeline)},
		{Name: "search", Summary: "find notes in every timeline", Who: cli.Agent, Run: gate.Do(search)},
		{Name: "link", Summary: "link one record to another", Who: cli.Agent, Body: true, Run: gate.Do(addLink)},
		{Name: "unlink", Summary: "remove a link", Who: cli.Agent, Body: true, Run: gate.Do(removeLink)},
		{Name: "backlinks", Summary: "list the links to a record", Who: cli.Agent, Run: gate.Do(backlinks)},
		{Name: "merge", Summary: "fold a duplicate into another record, and archive it", Who: cli.Agent, Body: true, Run: gate.Do(merge)},
		{Name: "archive", Summary: "leave a record out of lists", Who: cli.Agent, Run: gate.Do(archive)},
		{Name: "restore", Summary: "bring an archived record back", Who: cli.Agent, Run: gate.Do(restore)},
		{Name: "import", Summary: "add or update records from CSV", Who: cli.Agent, Run: gate.Do(importCSV)},
		{Name: "export", Summary: "print records as CSV", Who: cli.Agent, Run: gate.Do(exportCSV)},
		due.NextAction("say when the next follow-up is due", nextReminder),
		due.SendAction("tell owners of the follow-ups that are due", remind),
	}})
}
