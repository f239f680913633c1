// Ads keeps a copy of a Meta ad account, and reports its spend and results.
package main

import (
	"termlings/lib/app/service"
	"termlings/lib/sys/cli"
	"termlings/lib/team/gate"
)

func main() {
	env := []string{"META_ADS_ACCESS_TOKEN", "META_AD_ACCOUNT_ID", "META_ADS_ACCOUNT_NAME", "META_ADS_API_VERSION", "META_ADS_BASE_URL"}
	gate.Main(cli.Tool{Name: app, App: app, Env: env, Summary: "Meta advertising figures", Default: "report",
		Notes: []string{"In JSON, amounts are integers in the currency's smallest unit, such as cents or whole yen."},
		Actions: append([]cli.Action{
			{Name: "report", Summary: "print a window's figures and top campaigns", Who: cli.Agent, Run: gate.Do(showReport)},
			{Name: "metrics", Summary: "print a window's figures for every campaign", Who: cli.Agent, Run: gate.Do(showMetrics)},
			{Name: "accounts", Summary: "list the accounts that are set up or synced", Who: cli.Agent, Run: gate.Do(listAccounts)},
			{Name: "campaigns", Summary: "list campaigns and their budgets", Who: cli.Agent, Run: gate.Do(listCampaigns)},
			{Name: "creatives", Summary: "list ads and their creatives", Who: cli.Agent, Run: gate.Do(listCreatives)},
		}, service.App{ID: app, Provider: provider, Sync: sync}.Actions()...)})
}
