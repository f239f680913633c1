package usage

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"termlings/lib/model/prices"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/text"
	"termlings/lib/team/alert"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
	"termlings/lib/team/trust"
	"termlings/lib/team/workspace"
)

// warnAt is the share of a cap at which the operator is told.
const warnAt = 0.8

// A Gauge is one cap, and what has been spent against it: today, or in a run.
type Gauge struct {
	// Agent is empty for the team's cap.
	Agent string `json:"agent,omitempty"`
	// Key is usdPerDay, tokensPerDay or usdPerRun.
	Key   string  `json:"key"`
	Cap   float64 `json:"cap"`
	Spent float64 `json:"spent"`
}

const (
	usdKey    = "usdPerDay"
	tokensKey = "tokensPerDay"
	runKey    = "usdPerRun"
)

// Reached reports whether nothing more may be spent.
func (g Gauge) Reached() bool { return g.Spent >= g.Cap }

func (g Gauge) String() string {
	if g.Key == runKey {
		return fmt.Sprintf("the run has spent %s of its %s", prices.Dollars(&g.Spent), prices.Dollars(&g.Cap))
	}
	if g.Key == usdKey {
		return fmt.Sprintf("%s has spent %s of its %s for today", cmp.Or(g.Agent, "the team"), prices.Dollars(&g.Spent), prices.Dollars(&g.Cap))
	}
	return fmt.Sprintf("%s has used %s of its %s tokens for today", cmp.Or(g.Agent, "the team"), Short(int64(g.Spent)), Short(int64(g.Cap)))
}

// HowToRaise gives the operator's next step.
func (g Gauge) HowToRaise() string {
	if g.Key == runKey {
		return "termlings run --continue --budget AMOUNT"
	}
	flag := map[string]string{usdKey: "--usd", tokensKey: "--tokens"}[g.Key]
	return strings.Join(strings.Fields("termlings usage budget "+g.Agent+" "+flag+" AMOUNT"), " ")
}

// A Limit is the error for an agent that may spend nothing now.
type Limit struct {
	Reason string
	// Until is when it ends by itself.
	Until time.Time
}

func (l *Limit) Error() string { return l.Reason }

// A Meter follows today's spending. Any goroutine may use it.
type Meter struct {
	ws workspace.Dir

	mu  sync.Mutex
	log disk.Follower[Record]
	// settled has each agent's finished requests, and open the others by id.
	settled map[string]Total
	open    map[string]Record
	table   prices.Table
	// ofRun has the finished requests that count against run, on any day.
	run   runCap
	ofRun Total
	// trusted is the budget as the operator last accepted it.
	trusted *workspace.Budget
}

// NewMeter reads nothing until there is a cap to hold.
func NewMeter(ws workspace.Dir) *Meter { return &Meter{ws: ws} }

// Paths returns what to watch for a limit's beginning or end.
func Paths(ws workspace.Dir) []string { return []string{ws.ConfigPath(), Folder(ws)} }

// Gauges returns the caps that hold for an agent, or with "" every cap.
func (m *Meter) Gauges(agent string) ([]Gauge, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	budget, err := m.budget()
	if err != nil {
		return nil, err
	}
	gauges := gaugesOf("", budget.Cap)
	for _, slug := range slices.Sorted(maps.Keys(budget.Agents)) {
		if agent == "" || strings.EqualFold(slug, agent) {
			gauges = append(gauges, gaugesOf(slug, budget.Agents[slug].Cap)...)
		}
	}
	run, err := readRunCap(m.ws)
	if err != nil || len(gauges) == 0 && !run.holds() {
		return nil, err
	}
	if err := m.catchUp(run); err != nil {
		return nil, err
	}
	totals := maps.Clone(m.settled)
	ofRun := m.ofRun
	for _, r := range m.open {
		if r.mayBeUnderWay() {
			continue
		}
		if run.counts(r) {
			ofRun = ofRun.Plus(r, m.table)
		}
		totals[r.Agent] = totals[r.Agent].Plus(r, m.table)
	}
	for i, g := range gauges {
		for slug, total := range totals {
			switch {
			case g.Agent != "" && !strings.EqualFold(g.Agent, slug):
			case g.Key == usdKey:
				gauges[i].Spent += total.PricedUSD
			default:
				gauges[i].Spent += float64(total.Total())
			}
		}
	}
	if run.holds() {
		gauges = append(gauges, Gauge{Key: runKey, Cap: run.USD, Spent: ofRun.PricedUSD})
	}
	return gauges, nil
}

// mayBeUnderWay spares a cap the guess that is logged before a request is sent. That
// knows nothing of the cache, so it can be ten times too high.
func (r Record) mayBeUnderWay() bool {
	const longestSilence = 10 * time.Minute
	return r.Output == 0 && time.Since(time.UnixMilli(r.TS)) < longestSilence
}

func gaugesOf(agent string, c workspace.Cap) (gauges []Gauge) {
	if c.USDPerDay != nil {
		gauges = append(gauges, Gauge{Agent: agent, Key: usdKey, Cap: *c.USDPerDay})
	}
	if c.TokensPerDay != nil {
		gauges = append(gauges, Gauge{Agent: agent, Key: tokensKey, Cap: *c.TokensPerDay})
	}
	return gauges
}

// budget goes by the last trusted one while a pull has changed it.
func (m *Meter) budget() (workspace.Budget, error) {
	now, err := m.ws.Budget()
	if err != nil {
		return now, err
	}
	if m.trusted == nil || !reflect.DeepEqual(now, *m.trusted) && trust.Require(m.ws) == nil {
		m.trusted = &now
	}
	return *m.trusted, nil
}

func (m *Meter) catchUp(run runCap) error {
	table, err := prices.Load()
	if err != nil {
		return err
	}
	if path := pathOf(m.ws, time.Now()); path != m.log.Path || run != m.run || !maps.Equal(table, m.table) {
		var earlier Total
		if run.holds() {
			earlier, err = Sum(m.ws, time.UnixMilli(run.Since), func(r Record) bool { return pathOf(m.ws, time.UnixMilli(r.TS)) != path })
			if err != nil {
				return err
			}
		}
		m.run = run
		m.ofRun = earlier
		m.log = disk.Follower[Record]{Path: path}
		m.settled = map[string]Total{}
		m.open = map[string]Record{}
		m.table = table
	}
	for r, err := range m.log.Read() {
		if err != nil {
			return err
		}
		delete(m.open, r.ID)
		if r.Void {
			continue
		}
		if r.Open {
			m.open[r.ID] = r
			continue
		}
		m.settled[r.Agent] = m.settled[r.Agent].Plus(r, table)
		if run.counts(r) {
			m.ofRun = m.ofRun.Plus(r, table)
		}
	}
	return nil
}

// Check returns why an agent may spend nothing now, or nil. A budget that cannot be
// read allows nothing. It tells the operator, once, of a cap that is near or reached.
func (m *Meter) Check(agent string) *Limit {
	year, month, day := time.Now().Date()
	midnight := time.Date(year, month, day+1, 0, 0, 0, 0, time.Local)
	gauges, err := m.Gauges(agent)
	if err != nil {
		return &Limit{Reason: "its budget cannot be read: " + err.Error(), Until: midnight}
	}
	var limit *Limit
	for _, g := range gauges {
		switch {
		case g.Key == runKey: // the run tells the operator itself
			if g.Reached() {
				limit = &Limit{Reason: g.String(), Until: midnight}
			}
		case g.Reached():
			limit = &Limit{Reason: g.String() + "; the operator raises that with '" + g.HowToRaise() + "'", Until: midnight}
			m.tellOnce(g.notice("reached"), "The budget is used up: %s. Work and mail are kept, and go on at midnight or after '%s'.", g, g.HowToRaise())
		case g.Spent >= warnAt*g.Cap:
			m.tellOnce(g.notice("near"), "The budget is nearly used up: %s. To raise it: '%s'.", g, g.HowToRaise())
		}
	}
	return limit
}

func (g Gauge) notice(kind string) string {
	return fmt.Sprint(kind, " ", g.Agent, " ", g.Key, " ", g.Cap)
}

// told is what the operator has been told on one day.
type told struct {
	Day     string   `json:"day"`
	Notices []string `json:"notices"`
}

// tellOnce sends a notice that no process of the workspace has sent today.
func (m *Meter) tellOnce(notice, format string, args ...any) {
	today := time.Now().Format(time.DateOnly)
	err := disk.UpdateJSON(m.ws.Path("store", "budget-notices.json"), disk.Disposable, func(t *told, _ bool) error {
		if t.Day != today {
			*t = told{Day: today}
		}
		if slices.Contains(t.Notices, notice) {
			return disk.ErrUnchanged
		}
		t.Notices = append(t.Notices, notice)
		_, err := mail.Send(m.ws, mail.Draft{From: mail.Workspace(), To: roster.OperatorAddress, Text: fmt.Sprintf(format, args...)})
		alert.Raise(m.ws, alert.Event{Kind: alert.Budget, Text: fmt.Sprintf(format, args...)})
		return err
	})
	if err != nil {
		diag.Warnf("the operator was not told of the budget: %v", err)
	}
}

// CheckModel is [CheckPriced] for a request that is about to be made. It tells the operator.
func (m *Meter) CheckModel(agent, model string) error {
	err := CheckPriced(m.ws, agent, model)
	if err != nil {
		m.tellOnce("unpriced "+model, "A request of %s was refused: %v. Next: %s", agent, err, diag.HintOf(err))
	}
	return err
}

// TellUnpriced tells the operator, once, of each part of a finished request that has
// escaped a cap in money. Only its answer can show a tool, or a tier that it did not ask for.
func (m *Meter) TellUnpriced(r Record, table prices.Table) {
	_, unpriced := r.quote(table)
	for _, name := range unpriced {
		gauges, _ := m.Gauges(r.Agent)
		if slices.ContainsFunc(gauges, func(g Gauge) bool { return g.Key != tokensKey }) {
			m.tellOnce("uncounted "+name, "The budget misses some of what %s spends, since there is no price for %s: %s", r.Agent, name, prices.HowToPrice(name))
		}
	}
}

// CheckPriced returns an error if the budget is faulty, or if a cap in money holds
// for the agent and model has no price. An empty model is not known yet.
func CheckPriced(ws workspace.Dir, agent, model string) error {
	budget, err := ws.Budget()
	if err != nil {
		return err
	}
	run, err := readRunCap(ws)
	if err != nil {
		return err
	}
	if model == "" || !run.holds() && budget.USDPerDay == nil && budget.For(agent).USDPerDay == nil {
		return nil
	}
	table, err := prices.Load()
	if err != nil || table.Has(model) {
		return err
	}
	return diag.Hint(fmt.Errorf("the budget is in money, and the price of %s is unknown", text.Cut(text.Line(model), 100)), "%s", prices.HowToPrice(model))
}

// CheckAgents returns an error if the budget caps an agent that does not exist,
// and so leaves uncapped the one that was meant.
func CheckAgents(ws workspace.Dir) error {
	budget, err := ws.Budget()
	if err != nil || len(budget.Agents) == 0 {
		return err
	}
	slugs, _ := roster.Slugs(ws, roster.Agent)
	for _, slug := range slices.Sorted(maps.Keys(budget.Agents)) {
		if !slices.ContainsFunc(slugs, func(known string) bool { return strings.EqualFold(known, slug) }) {
			return fmt.Errorf("%s: settings.budget.agents: %w", ws.ConfigPath(), diag.Unknown("agent", slug, slugs, "remove the entry, or mend its name"))
		}
	}
	return nil
}

// SetCap changes the cap of an agent, or with "" the team's, on the operator's word.
func SetCap(ws workspace.Dir, agent string, change func(workspace.Cap) workspace.Cap) error {
	return trust.Editing(ws, func() error {
		return ws.UpdateConfig(func(config *workspace.Config) error {
			config.Settings.Budget.Set(agent, change)
			return nil
		})
	})
}

// IsCapped reports whether any cap holds for an agent.
func (m *Meter) IsCapped(agent string) bool {
	gauges, _ := m.Gauges(agent)
	return len(gauges) > 0
}
