// Social drafts and schedules posts, and publishes them through webhooks.
package main

import (
	"termlings/lib/sys/cli"
	"termlings/lib/team/gate"
)

func main() {
	var env []string
	for _, p := range platforms {
		env = append(env, variable(p.name, "WEBHOOK_URL"), variable(p.name, "HANDLE"))
	}
	gate.Main(cli.Tool{Name: "social", App: "social", Env: env, Summary: "draft, schedule and publish posts", Default: "list", Actions: []cli.Action{
		{Name: "list", Summary: "list posts, the latest change first", Who: cli.Agent, Run: gate.Do(list)},
		{Name: "show", Summary: "print one post", Who: cli.Agent, Run: gate.Do(show)},
		{Name: "create", Summary: "add a draft", Who: cli.Agent, Body: true, Run: gate.Do(create), Examples: []string{"termlings social create x 'We open at nine.'"}},
		{Name: "edit", Summary: "change a post that has not gone out", Who: cli.Agent, Body: true, Run: gate.Do(edit)},
		{Name: "delete", Summary: "remove a post here, though not from its platform", Who: cli.Agent, Run: gate.Do(remove)},
		{Name: "schedule", Summary: "have the scheduler publish a post", Who: cli.Agent, Body: true, Run: gate.Do(schedule)},
		{Name: "unschedule", Summary: "call that off", Who: cli.Agent, Run: gate.Do(unschedule)},
		{Name: "queue", Summary: "list scheduled posts, the soonest first", Who: cli.Agent, Run: gate.Do(queue)},
		{Name: "publish", Summary: "send a post now", Who: cli.Agent, Run: gate.Do(publish)},
		{Name: "history", Summary: "list attempts, the latest first", Who: cli.Agent, Run: gate.Do(history)},
		{Name: "accounts", Summary: "say which platforms have a webhook", Who: cli.Agent, Run: gate.Do(accounts)},
		{Name: "run-due", Summary: "send the posts whose time has come", Who: cli.Agent, Run: gate.Do(runDue)},
		{Name: "next-due", Summary: "say when the next post is due", Run: gate.Do(nextDue)},
	}})
}
