// Analytics keeps a copy of a Google Analytics 4 property, and reports its traffic.
package main

import (
	"termlings/lib/app/service"
	"termlings/lib/sys/cli"
	"termlings/lib/team/gate"
)

func main() {
	env := []string{envProperty, envEmail, envKey, envName, envSite, envVersion, envBaseURL, envOAuthURL}
	gate.Main(cli.Tool{Name: app, App: app, Env: env, Summary: "website traffic from Google Analytics", Default: "report",
		Notes: []string{"Dates are in the property's time zone. In JSON, rates are fractions. Users do not add up over days, channels or pages."},
		Actions: append([]cli.Action{
			{Name: "report", Summary: "print a window's figures, top channels and pages", Who: cli.Agent, Run: gate.Do(showReport)},
			{Name: "traffic", Summary: "print the figures of each day", Who: cli.Agent, Run: gate.Do(showTraffic)},
			{Name: "channels", Summary: "rank channels by sessions", Who: cli.Agent, Run: gate.Do(channels.show)},
			{Name: "pages", Summary: "rank landing pages by sessions", Who: cli.Agent, Run: gate.Do(pages.show)},
			{Name: "conversions", Summary: "print the key events of each day", Who: cli.Agent, Run: gate.Do(showConversions)},
			{Name: "properties", Summary: "say which property is set up", Who: cli.Agent, Run: gate.Do(listProperties)},
		}, service.App{ID: app, Provider: provider, Sync: sync}.Actions()...)})
}
