package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"termlings/lib/app/records"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/text"
	"termlings/lib/team/activity"
	"termlings/lib/team/gate"
)

// A tally sums up some runs. An average of nothing is 0.
type tally struct {
	StrategyID      string  `json:"strategyId,omitempty"`
	TaskID          string  `json:"taskId,omitempty"`
	Runs            int     `json:"runs"`
	Verified        int     `json:"verifiedRuns"`
	PassRate        float64 `json:"passRate"`
	Tokens          float64 `json:"averageTokens"`
	Duration        float64 `json:"averageDurationMs"`
	PerThousandUsed float64 `json:"verifiedOutcomePer1kTokens"`
}

// sum takes the runs of one strategy and one task, where "" is any.
func sum(all []run, strategyID, taskID string) tally {
	t := tally{StrategyID: strategyID, TaskID: taskID}
	var tokens, duration float64
	for _, r := range all {
		if cmp.Or(strategyID, r.StrategyID) != r.StrategyID || cmp.Or(taskID, r.TaskID) != r.TaskID {
			continue
		}
		t.Runs = t.Runs + 1
		tokens = tokens + float64(r.Metrics.TotalTokens)
		duration = duration + float64(r.Metrics.DurationMs)
		if r.passed() {
			t.Verified++
		}
	}
	if runs := float64(t.Runs); runs > 0 {
		t.PassRate = float64(t.Verified) / runs
		t.Tokens = tokens / runs
		t.Duration = duration / runs
	}
	if tokens > 0 {
		t.PerThousandUsed = float64(t.Verified) * 1000 / tokens
	}
	return t
}

func printTallies(c *gate.Call, title string, tallies ...tally) {
	var rows [][]any
	for _, t := range tallies {
		rows = append(rows, []any{cmp.Or(t.StrategyID, t.TaskID), t.Runs, t.Verified, int(t.Tokens + 0.5), cli.Right(fmt.Sprintf("%.1f", t.Duration/1000)), cli.Right(fmt.Sprintf("%.2f", t.PerThousandUsed))})
	}
	c.Table([]string{title, "RUNS", "VERIFIED", "MEAN TOKENS", "MEAN SECONDS", "VERIFIED PER 1,000 TOKENS"}, rows)
}

type compareInput struct {
	A    string `cli:"a,arg,required" value:"STRATEGY" help:"one strategy"`
	B    string `cli:"b,arg,required" value:"OTHER" help:"another"`
	Task string `cli:"task" help:"only runs of this task"`
}

func compare(c *gate.Call, in compareInput) error {
	all, err := runs(c.WS)
	a, b := sum(all, in.A, in.Task), sum(all, in.B, in.Task)
	for _, t := range []tally{a, b} {
		if t.Runs == 0 && err == nil { // a mistyped name must not read as a strategy that never passes
			_, err = findStrategy(c.WS, t.StrategyID)
		}
	}
	if in.Task != "" && a.Runs+b.Runs == 0 && err == nil {
		_, err = taskInput{in.Task}.load(c)
	}
	if err != nil {
		return err
	}
	return c.Print(struct {
		TaskID string `json:"taskId,omitempty"`
		A      tally  `json:"strategyA"`
		B      tally  `json:"strategyB"`
	}{in.Task, a, b}, func() { printTallies(c, "STRATEGY", a, b) })
}

type reportInput struct {
	Last int `cli:"last" default:"20" min:"1" help:"how many runs"`
}

type summary struct {
	GeneratedAt int64   `json:"generatedAt"`
	Runs        int     `json:"totalRuns"`
	Verified    int     `json:"verifiedRuns"`
	Tokens      float64 `json:"averageTokens"`
	Duration    float64 `json:"averageDurationMs"`
	Best        []tally `json:"bestStrategies"`
	ByTask      []tally `json:"byTask"`
	Recent      []run   `json:"recentRuns"`
}

func report(c *gate.Call, in reportInput) error {
	all, err := runs(c.WS)
	if err != nil {
		return err
	}
	all = all[:min(len(all), in.Last)]
	total := sum(all, "", "")
	s := summary{GeneratedAt: records.Now(), Runs: total.Runs, Verified: total.Verified, Tokens: total.Tokens, Duration: total.Duration, Recent: all}
	strategyIDs, taskIDs := map[string]bool{}, map[string]bool{}
	for _, r := range all {
		strategyIDs[r.StrategyID], taskIDs[r.TaskID] = true, true
	}
	for _, id := range slices.Sorted(maps.Keys(strategyIDs)) {
		s.Best = append(s.Best, sum(all, id, ""))
	}
	for _, id := range slices.Sorted(maps.Keys(taskIDs)) {
		s.ByTask = append(s.ByTask, sum(all, "", id))
	}
	slices.SortStableFunc(s.Best, func(a, b tally) int {
		return cmp.Or(cmp.Compare(b.PerThousandUsed, a.PerThousandUsed), cmp.Compare(b.PassRate, a.PassRate))
	})
	s.Best = s.Best[:min(len(s.Best), 5)]
	id := fmt.Sprintf("report_%s_last-%d", stamp(s.GeneratedAt), in.Last)
	if err := disk.WriteJSON(storePath(c.WS, "reports", id+".json"), s, disk.Durable); err != nil {
		return err
	}
	activity.Log(c.WS, c.Caller, activity.Entry{App: "eval", Kind: "eval.report.generated", Surface: "feed", Text: "reported on " + text.Count(s.Runs, "eval run"), Meta: struct {
		ReportID string `json:"reportId"`
		Runs     int    `json:"totalRuns"`
	}{id, s.Runs}})
	return c.Print(s, func() {
		c.Printf("%d of %s verified.\n\n", s.Verified, text.Count(s.Runs, "run"))
		printTallies(c, "STRATEGY", s.Best...)
		c.Printf("\n")
		printTallies(c, "TASK", s.ByTask...)
	})
}
