package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"termlings/testscripts/scratch"
)

// writeUse fills a project with that many months of tasks and mail, in the form that
// has no archive or index yet. 30 tasks are open, and designer wrote only at first.
func writeUse(p *scratch.Project, months int) {
	const open, start = 30, 1_700_000_000_000
	p.Fill(".termlings/store/tasks/tasks.json", func(w io.Writer) {
		separator := "["
		for i := range 300 * months {
			status := "completed"
			if i >= 300*months-open {
				status = "open"
			}
			fmt.Fprintf(w, `%s{"id":"task_%d_%06d","title":"Task %[3]d","description":%[4]q,"status":%[5]q,"priority":"medium","createdAt":%[2]d,"updatedAt":%[2]d,`+
				`"version":3,"assignedTo":"developer","notes":[{"by":"developer","byName":"Dev","text":%[4]q,"at":%[2]d}]}`, separator, start+i, i, remark, status)
			separator = ",\n"
		}
		fmt.Fprint(w, "]")
	})
	for _, pair := range [][2]string{{"pm", "developer"}, {"developer", "pm"}} {
		p.Fill(".termlings/store/messages/dms/agent:"+pair[1]+".jsonl", func(w io.Writer) {
			for i := range 5000 * months {
				from := pair[0]
				if i < 5 {
					from = "designer"
				}
				fmt.Fprintf(w, `{"id":"msg_%d","ts":%d,"kind":"dm","from":"tl-%d","fromName":"Somebody","fromSlug":%q,"target":"agent:%s","targetSlug":%[5]q,"text":%q}`+"\n",
					i, start+i*1000, i/500, from, pair[1], remark)
			}
		})
	}
}

// year compares everyday commands after 100 months with the same after one.
func (b *bench) year() {
	month := b.twin()
	defer month.Close()
	open := map[*scratch.Project]string{}
	for p, months := range map[*scratch.Project]int{month: 1, b.Project: 100} {
		writeUse(p, months)
		p.Run("termlings", "brief") // the first command makes the archive and the index
		open[p] = fmt.Sprintf("%06d", 300*months-1)
		expect(strings.Count(p.Run("termlings", "conversation", "designer"), remark) == 10, "the quiet agent's messages")
		expect(strings.Contains(p.Run("termlings", "brief"), fmt.Sprint(300*months-30, " completed")), "every task to be counted")
	}
	for _, command := range []string{"task note OPEN seen", "task next", "task list", "brief", "conversation designer", "conversation pm --json"} {
		words := func(p *scratch.Project) []string { return strings.Fields(strings.Replace(command, "OPEN", open[p], 1)) }
		trial := func(p *scratch.Project) trial {
			return func() time.Duration {
				freeTask(p, command, open[p])
				return running(p, append([]string{"termlings"}, words(p)...)...)()
			}
		}
		m := medians(31, trial(b.Project), trial(month))
		b.judge("100 months: "+command, ratio{took: m[0], baseline: m[1], of: "one", most: 2})
		freeTask(b.Project, command, open[b.Project])
		freeTask(month, command, open[month])
		b.judgeMemory("  its memory", peak(b.Project, words(b.Project)...), peak(month, words(month)...), "one", 2)
	}
}

// freeTask gives "task next" something to claim.
func freeTask(p *scratch.Project, command, id string) {
	if command == "task next" {
		p.Run("termlings", "task", "release", id)
	}
}

// drain times an agent that takes a backlog of mail.
func (b *bench) drain() {
	backlog := func(messages int) trial {
		return func() time.Duration {
			b.Fill(".termlings/store/message-queue/pm.queue.jsonl", func(w io.Writer) {
				for i := range messages {
					fmt.Fprintf(w, `{"id":"msg_%d","from":"human:default","fromName":"Owner","text":"%0400d","ts":1}`+"\n", i, i)
				}
			})
			defer b.Run("termlings", "stop", "pm")
			return timed(func() {
				b.spawn("pm", "puppet")
				b.awaitIdle("pm")
				expect(strings.Contains(b.Run("termlings", "inbox", "pm"), "No mail"), "an empty queue")
			})
		}
	}
	m := medians(3, backlog(16_000), backlog(2000))
	b.judge("draining 16,000 messages", ratio{took: m[0], baseline: m[1], of: "2,000", most: 10})
}
