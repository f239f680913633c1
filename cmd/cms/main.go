// Cms writes, schedules and publishes content as Markdown files.
package main

import (
	"termlings/lib/sys/cli"
	"termlings/lib/team/gate"
)

func main() {
	gate.Main(cli.Tool{Name: "cms", App: "cms", Summary: "write, schedule and publish content", Default: "list", Actions: []cli.Action{
		{Name: "list", Summary: "list entries, the latest change first", Who: cli.Agent, Run: gate.Do(list)},
		{Name: "show", Summary: "print one entry", Who: cli.Agent, Run: gate.Do(show)},
		{Name: "create", Summary: "add a draft", Who: cli.Agent, Body: true, Run: gate.Do(create), Examples: []string{"termlings cms create blog 'First frost' --field author=Ivy"}},
		{Name: "body", Summary: "replace an entry's text", Who: cli.Agent, Body: true, Run: gate.Do(setBody), Examples: []string{"termlings cms body blog/first-frost - <post.md"}},
		{Name: "edit", Summary: "change an entry's title or slug", Who: cli.Agent, Body: true, Run: gate.Do(edit)},
		{Name: "field", Summary: "set a field of the front matter", Who: cli.Agent, Body: true, Run: gate.Do(setField)},
		{Name: "unset", Summary: "remove a field", Who: cli.Agent, Body: true, Run: gate.Do(unsetField)},
		{Name: "publish", Summary: "write an entry's page into your copy of the project", Who: cli.Agent, Run: gate.Do(publish)},
		{Name: "schedule", Summary: "have the scheduler publish an entry", Who: cli.Agent, Body: true, Run: gate.Do(schedule)},
		{Name: "unschedule", Summary: "call that off", Who: cli.Agent, Run: gate.Do(unschedule)},
		{Name: "archive", Summary: "remove an entry's page", Who: cli.Agent, Run: gate.Do(archive)},
		{Name: "history", Summary: "list changes, the latest first", Who: cli.Agent, Run: gate.Do(history)},
		{Name: "collections", Summary: "list collections", Who: cli.Agent, Run: gate.Do(listCollections)},
		{Name: "collection-create", Summary: "add a collection", Who: cli.Agent, Body: true, Run: gate.Do(createCollection)},
		{Name: "collection-folder", Summary: "say where in the project a collection is published", Who: cli.Agent, Run: gate.Do(setFolder)},
		{Name: "run-due", Summary: "publish the entries whose time has come", Who: cli.Agent, Run: gate.Do(runDue)},
		{Name: "next-due", Summary: "say when the next entry is due", Run: gate.Do(nextDue)},
	}})
}
