package main

import (
	"fmt"
	"io"
	"strings"

	"termlings/testscripts/scratch"
)

const remark = "The export of the weekly orders needs a header row."

// commands times the everyday calls in a workspace that is in use: five live
// agents, 20 tasks and 100 messages.
func (b *bench) commands() {
	team := []string{"pm", "developer", "designer", "growth", "support"}
	for _, slug := range team {
		b.spawn(slug, "puppet")
	}
	for i := range 100 {
		b.Run("termlings", "message", team[i%len(team)], remark)
	}
	for i := range 20 {
		b.Run("termlings", "task", "create", fmt.Sprint("Task ", i), remark)
	}
	for _, command := range []string{"resolve-apps developer", "presence", "task list", "brief"} {
		m := medians(301, b.termlings(strings.Fields(command)...), b.floor())
		b.judge(command, ratio{took: m[0], baseline: m[1], most: 4})
	}
	b.Hire("offline")
	send := []string{"message", "offline", remark}
	m := medians(301, b.termlings(send...), b.floor(), b.sync())
	b.judgeSynced("message", ratio{took: m[0], baseline: m[1], most: 5}, syncs{most: 2, each: m[2]}, send...)
}

func writeHistory(p *scratch.Project, messages int) {
	p.Fill(".termlings/store/messages/dms/agent:pm.jsonl", func(w io.Writer) {
		for i := range messages {
			fmt.Fprintf(w, `{"id":"msg_%d","ts":%d,"kind":"dm","from":"human:default","fromName":"Owner","target":"agent:pm","targetName":"PM","targetSlug":"pm","text":"%[1]d: %[3]s"}`+"\n",
				i, 1_790_000_000_000+i*1000, remark)
		}
	})
}

// twin returns a second project, for a baseline of another size.
func (b *bench) twin() *scratch.Project { return scratch.New(b.Path...) }

func (b *bench) history() {
	small := b.twin()
	defer small.Close()
	writeHistory(small, 1000)
	writeHistory(b.Project, 1_000_000)
	last := []string{"termlings", "conversation", "pm", "--limit", "20"}
	expect(strings.Count(b.Run(last...), remark) == 20, "20 messages")
	m := medians(101, running(b.Project, last...), running(small, last...))
	b.judge("last 20 of 1,000,000 messages", ratio{took: m[0], baseline: m[1], of: "1,000", most: 1.5})
	b.judgeMemory("  its memory", peak(b.Project, last[1:]...), peak(small, last[1:]...), "1,000", 1.5)
}

func (b *bench) judgeMemory(name string, size, baseline int64, of string, most float64) {
	times := float64(size) / float64(baseline)
	b.report(name, megabytes(size), fmt.Sprintf("%.2fx %s (%s)", times, of, megabytes(baseline)), fmt.Sprintf("%gx", most), times <= most)
}

func (b *bench) tasks() {
	small := b.twin()
	defer small.Close()
	for p, count := range map[*scratch.Project]int{small: 1000, b.Project: 10_000} {
		tasks := make([]string, count)
		for i := range tasks {
			tasks[i] = fmt.Sprintf(`{"id": "task_%d_a", "title": "Task %[1]d", "description": %q, "status": "open", "priority": "medium", "createdAt": %[1]d, "createdBy": "human:default", "updatedAt": %[1]d, "version": 1, "notes": []}`, i, remark)
		}
		p.Write(".termlings/store/tasks/tasks.json", "["+strings.Join(tasks, ",\n")+"]")
	}
	for _, command := range [][]string{{"termlings", "task", "list"}, {"termlings", "task", "note", "task_500_a", "seen"}} {
		m := medians(15, running(b.Project, command...), running(small, command...))
		b.judge("10,000 tasks: "+command[2], ratio{took: m[0], baseline: m[1], of: "1,000", most: 12})
	}
}

// expect keeps a measurement from timing the wrong thing.
func expect(holds bool, what string) {
	if !holds {
		panic("expected " + what)
	}
}
