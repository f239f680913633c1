package overview

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"termlings/lib/team/launcher"
	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
	"termlings/lib/team/remote"
	"termlings/lib/team/roster"
	"termlings/lib/team/usage"
	"termlings/lib/team/workspace"
)

// live is the part of a view that changes with every heartbeat and model request.
type live struct {
	project  string
	agents   []Agent
	spend    Spend
	troubles []string
	err      error
}

type liveSource struct {
	ws    workspace.Dir
	meter *usage.Meter
}

func (s *liveSource) paths() []string {
	return slices.Concat(presence.Paths(s.ws), usage.Paths(s.ws), []string{mail.QueueFolder(s.ws)})
}

func (s *liveSource) read() (now live, expires time.Time) {
	config, configErr := s.ws.Config()
	members, listErr := roster.List(s.ws, roster.Agent)
	snapshot, statusErr := presence.Read(s.ws, members)
	spent, spendErr := s.meter.Today()
	caps, capErr := s.meter.Gauges("")
	now.err = cmp.Or(configErr, listErr, statusErr, spendErr, capErr)
	now.project = config.ProjectName
	now.spend = Spend{Today: usage.NewTotal(), Caps: append([]usage.Gauge{}, caps...)}
	for _, slug := range slices.Sorted(maps.Keys(spent)) {
		now.spend.Today = now.spend.Today.And(spent[slug])
	}
	troubles := presence.Troubles(s.ws, snapshot.Statuses)
	for _, trouble := range troubles {
		if trouble.Agent == "" {
			now.troubles = append(now.troubles, trouble.Why)
		}
	}
	for i, status := range snapshot.Statuses {
		m := members[i]
		a := Agent{Status: status, DNA: m.DNA, Role: cmp.Or(m.TitleShort, m.Title, m.Role), Today: usage.NewTotal().And(spent[m.Slug])}
		a.Needs = troubleNeeds(status, troubles, caps)
		if launch, _, _ := launcher.Read(s.ws, m.Slug); launch.On != "" {
			a.Machine = strings.Trim(remote.Label(launch.On), "'")
		}
		now.agents = append(now.agents, a)
	}
	year, month, day := time.Now().Date()
	expires = time.Date(year, month, day+1, 0, 0, 0, 0, time.Local)
	if !snapshot.Expires.IsZero() && snapshot.Expires.Before(expires) {
		expires = snapshot.Expires
	}
	return now, expires
}

// troubleNeeds leaves out the troubles that pass by themselves, such as a provider's rate limit.
func troubleNeeds(status presence.Status, troubles []presence.Trouble, caps []usage.Gauge) (needs []Need) {
	overBudget := slices.ContainsFunc(caps, func(g usage.Gauge) bool {
		return g.Reached() && (g.Agent == "" || strings.EqualFold(g.Agent, status.Agent))
	})
	for _, trouble := range troubles {
		switch {
		case trouble.Agent != status.Agent:
		case trouble.Kind == string(presence.Limited) && overBudget:
			needs = append(needs, Need{Kind: Budget, Why: trouble.Why})
		case trouble.Until == 0 || status.Refused:
			needs = append(needs, Need{Kind: trouble.Kind, Why: trouble.Why})
		}
	}
	return needs
}
