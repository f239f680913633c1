package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"termlings/cmd/spawn/internal/host"
	"termlings/cmd/spawn/internal/plan"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/frame"
	"termlings/lib/team/apps"
	"termlings/lib/team/confine"
	"termlings/lib/team/due"
	"termlings/lib/team/gate"
	"termlings/lib/team/launcher"
	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
	"termlings/lib/team/remote"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/trust"
	"termlings/lib/team/workspace"
)

type result struct {
	Agent   string `json:"agent"`
	Runtime string `json:"runtime,omitempty"`
	// Outcome is started, resumed, running (already), finished or failed.
	Outcome string         `json:"outcome"`
	Session string         `json:"sessionId,omitempty"`
	State   presence.State `json:"state,omitempty"`
	Why     string         `json:"why,omitempty"`
	Sandbox confine.Wall   `json:"sandbox,omitzero"`
	On      string         `json:"on,omitempty"`

	err error
}

type dryRun struct {
	Agent   string       `json:"agent"`
	Runtime string       `json:"runtime"`
	Preset  string       `json:"preset,omitempty"`
	Argv    []string     `json:"argv"`
	Dir     string       `json:"cwd"`
	On      string       `json:"on,omitempty"`
	Resumed bool         `json:"resumed"`
	Sandbox confine.Wall `json:"sandbox"`
}

func spawn(c *gate.Call, in input) error {
	if c.Caller.IsAgent() && (in.PrintService || in.Inline || in.Guided || in.NoSandbox || in.AllowHostYolo || in.SandboxType != "" || in.On != "" || in.Checkout == spawnfile.Shared || len(in.Command) > 0) {
		return diag.Hint(errors.New("an agent starts teammates only in the background, in the sandbox, on a preset of spawn.json"), "give just their slugs")
	}
	if in.PrintService {
		return printService(c)
	}
	if !in.DryRun {
		if err := trust.Ensure(c.WS); err != nil {
			return err
		}
	}
	requests, err := requests(c, in)
	if err != nil {
		return err
	}
	in.Respawn = in.Respawn || in.New || in.Conversation != ""
	if in.Inline && len(requests) != 1 {
		return diag.Hint(errors.New("--inline runs one agent"), "name one, or leave out --inline")
	}
	if in.Guided {
		if err := guide(c.WS); err != nil {
			return err
		}
	}
	if !in.DryRun {
		c.WS.Exclude()
	}
	if err := startTeam(c, in); err != nil {
		return err
	}
	var plans []plan.Plan
	var results []result
	for _, r := range requests {
		if isUp(c.WS, r.Agent.Slug) && !in.Respawn && !in.DryRun && !in.Inline {
			results = append(results, result{Agent: r.Agent.Slug, Outcome: "running"})
		} else if p, err := makePlan(c, r); err != nil {
			results = append(results, failed(r.Agent.Slug, err))
		} else {
			plans = append(plans, p)
		}
	}
	switch {
	case in.DryRun:
		return printPlans(c, plans, results)
	case in.Inline && len(plans) == 0:
		return results[0].err
	}
	if err := prepare(c, plans, in); err != nil {
		return err
	}
	unseen := findUnseen(c, plans)
	if in.Inline {
		noteUnseen(<-unseen)
		return runInline(plans[0], in.Respawn)
	}
	results = append(results, startAll(plans, in.Respawn)...)
	noteUnseen(<-unseen)
	return report(c, results, in)
}

// isUp is false for an agent that has crashed, and waits to be restarted.
func isUp(ws workspace.Dir, slug string) bool {
	_, running := launcher.Running(ws, slug)
	record, _, _ := launcher.Read(ws, slug)
	return running && (record.End == nil || record.End.Crash == "")
}

// makePlan lets a manager start no agent that could do more than it can.
func makePlan(c *gate.Call, r plan.Request) (plan.Plan, error) {
	if c.Caller.IsAgent() {
		theirs, err := apps.Resolve(c.WS, r.Agent)
		if err != nil {
			return plan.Plan{}, err
		}
		if more := slices.DeleteFunc(theirs.Enabled(), c.Apps.Has); len(more) > 0 {
			return plan.Plan{}, diag.Hint(fmt.Errorf("it has apps that %s lacks: %s", c.Caller.Slug, strings.Join(more, ", ")), "ask the operator to start it")
		}
	}
	return plan.Make(c.WS, r)
}

func failed(slug string, err error) result {
	return result{Agent: slug, Outcome: "failed", Why: err.Error(), err: err}
}

func printPlans(c *gate.Call, plans []plan.Plan, failures []result) error {
	c.JSON = true
	for _, p := range plans {
		if err := c.Stream(dryRun{p.Caller.Slug, p.Record.Runtime, p.Record.Preset, p.Start.Argv, p.Dir, p.Record.On, p.Resumed, p.Wall}, nil); err != nil {
			return err
		}
	}
	return reportFailures(failures)
}

func prepare(c *gate.Call, plans []plan.Plan, in input) error {
	for _, p := range plans {
		if p.NotReady != nil && p.Confined() {
			diag.Warnf("%v: %s", p.NotReady, diag.HintOf(p.NotReady))
		}
		if !p.Confined() {
			diag.Warnf("there is no sandbox: %s", p.Wall.Missing[0])
		} else if !p.Wall.Whole {
			diag.Warnf("the wall is partial under %s:\n  - %s", p.Wall.Backend, strings.Join(p.Wall.Missing, "\n  - "))
		}
		if warning := p.Runtime().UnderLandlock; warning != "" && p.Wall.Backend == "landlock" && p.Bypass == "" && (!p.Wall.Whole || p.Checkout == nil) {
			diag.Warnf("%s", warning)
		}
	}
	if err := confirmRisks(c, plans, in.AllowHostYolo); err != nil {
		return err
	}
	mail.Adopt(c.WS)
	return nil
}

// riskOf says how an agent could reach the host, and what would prevent that.
func riskOf(p plan.Plan) (risk, remedy string) {
	switch {
	case p.Wall.ExposesWorkspace:
		return "could read the team's keys and change its settings, since " + p.Wall.Backend + " hides nothing in a directory that it shares",
			"install bubblewrap, or give it a checkout of its own"
	case p.Bypass != "" && !p.Wall.Whole:
		return "would run with " + p.Bypass + ", and no whole sandbox would hold it", "choose a preset without it"
	}
	return "", ""
}

// confirmRisks asks before it starts an agent that could reach the host.
func confirmRisks(c *gate.Call, plans []plan.Plan, allowed bool) error {
	var slugs []string
	var risk, remedy string
	for i, p := range plans {
		if its, itsRemedy := riskOf(p); its != "" {
			risk, remedy = its, itsRemedy
			slugs = append(slugs, p.Caller.Slug)
			plans[i].Record.RiskAccepted = true // or it does not start
		}
	}
	if len(slugs) == 0 || allowed {
		return nil
	}
	risk = strings.Join(slugs, ", ") + " " + risk
	if cli.Interactive() && !c.Caller.IsAgent() {
		if yes, err := cli.Confirm(risk+". Go ahead?", false); yes || err != nil {
			return err
		}
	}
	return diag.Hint(errors.New(risk), "the operator can accept that with --allow-host-yolo, or %s", remedy)
}

func startAll(plans []plan.Plan, restart bool) []result {
	results := make([]result, len(plans))
	var starting sync.WaitGroup
	for i, p := range plans {
		starting.Go(func() { results[i] = startDetached(p, restart) })
	}
	starting.Wait()
	return results
}

func start(p plan.Plan, restart bool) (conn *frame.Conn, started host.Started, err error) {
	var wasStopped bool
	if _, running := launcher.Running(p.Workspace, p.Caller.Slug); p.Crash == "" && (restart || running && !isUp(p.Workspace, p.Caller.Slug)) {
		if wasStopped, err = launcher.Stop(p.Workspace, p.Caller.Slug); err != nil {
			return nil, started, err
		}
	}
	if err = prepareCheckout(p); err == nil {
		conn, started, err = host.Start(p)
	}
	if err != nil && wasStopped {
		diag.Notef("%s was stopped for this start, and stays so until you start it again", p.Caller.Slug)
	}
	return conn, started, err
}

func startDetached(p plan.Plan, restart bool) result {
	conn, started, err := start(p, restart)
	if err != nil {
		return failed(p.Caller.Slug, err)
	}
	conn.Close()
	r := result{Agent: p.Caller.Slug, Runtime: p.Record.Runtime, Outcome: "started", Session: p.Caller.Session, State: started.State, Why: started.Why, Sandbox: p.Wall, On: p.Record.On}
	switch {
	case started.AlreadyRunning:
		return result{Agent: r.Agent, Outcome: "running"}
	case started.End != nil && started.End.Status != 0:
		return failed(r.Agent, fmt.Errorf("%s exited at once with status %d\n%s", r.Runtime, started.End.Status, strings.TrimSpace(started.End.Screen)))
	case started.End != nil:
		r.Outcome, r.State = "finished", presence.Offline
	case p.Resumed:
		r.Outcome = "resumed"
	}
	return r
}

func runInline(p plan.Plan, restart bool) error {
	p.Inline = true
	p.Size = launcher.TerminalSize()
	conn, started, err := start(p, restart)
	if err != nil {
		return err
	}
	if started.AlreadyRunning {
		return diag.Hint(fmt.Errorf("%s is already running", p.Caller.Slug), "'termlings attach %s' connects to it, and --respawn restarts it", p.Caller.Slug)
	}
	outcome, err := launcher.Attach(conn)
	if err != nil {
		return err
	}
	return outcome.Report(p.Caller.Slug)
}

func report(c *gate.Call, results []result, in input) error {
	slices.SortStableFunc(results, func(a, b result) int { return cmp.Compare(a.Agent, b.Agent) })
	startedScheduler, schedulerErr := startScheduler(c, results, in)
	err := c.Print(results, func() {
		for _, r := range results {
			switch {
			case r.State == presence.Blocked:
				c.Printf("%s %s on %s, but %s: termlings attach %[2]s\n", r.Outcome, r.Agent, r.Runtime, r.Why)
			case r.err != nil || in.Quiet:
			case r.Outcome == "running":
				c.Printf("%s is already running\n", r.Agent)
			case r.Outcome == "finished":
				c.Printf("%s ran %s, which has finished\n", r.Agent, r.Runtime)
			case r.On != "":
				c.Printf("%s %s on %s, through %s\n", r.Outcome, r.Agent, r.Runtime, remote.Label(r.On))
			default:
				c.Printf("%s %s on %s\n", r.Outcome, r.Agent, r.Runtime)
			}
		}
		if startedScheduler && !in.Quiet {
			c.Printf("started the scheduler\n")
		}
	})
	if err = errors.Join(err, c.Flush()); err != nil {
		return err
	}
	if err := reportFailures(results); err != nil || !in.All {
		return err
	}
	return errors.Join(append(unreadable(c), schedulerErr)...)
}

// startScheduler makes the operator's --all the reverse of that of stop.
func startScheduler(c *gate.Call, results []result, in input) (started bool, err error) {
	runs := func(r result) bool { return r.err == nil && r.Outcome != "finished" }
	if !in.All || c.Caller.IsAgent() || !slices.ContainsFunc(results, runs) {
		return false, nil
	}
	return due.StartScheduler(c.WS)
}

// reportFailures says each cause once, for all the agents that it stopped.
func reportFailures(results []result) (err error) {
	for i, r := range results {
		sameCause := func(other result) bool { return other.err != nil && other.Why == r.Why }
		if r.err == nil || slices.ContainsFunc(results[:i], sameCause) {
			continue
		}
		var slugs []string
		for _, other := range results[i:] {
			if sameCause(other) {
				slugs = append(slugs, other.Agent)
			}
		}
		diag.Report(fmt.Errorf("%s: %w", strings.Join(slugs, ", "), r.err))
		err = cli.Exit(1)
	}
	return err
}
