package main

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"termlings/lib/team/launcher"
	"termlings/lib/team/presence"
	"termlings/lib/team/workspace"
	"termlings/testscripts/scratch"
)

// quietWait is how long a program that reports nothing must be silent to get mail.
const quietWait = 1200 * time.Millisecond

// spawn starts an agent in its sandbox, and returns the id of its launcher.
func (b *bench) spawn(slug string, argv ...string) int {
	b.Run(append([]string{"termlings", "spawn", "--agent", slug, "--"}, argv...)...)
	pid, running := launcher.Running(workspace.Dir(filepath.Join(b.Dir, workspace.Name)), slug)
	expect(running, slug+" to run")
	return pid
}

func (b *bench) awaitIdle(slug string) {
	b.Run("termlings", "presence", "wait", slug, "--timeout", "60")
}

// An ear is a pipe in place of the file in which an agent writes what it is told.
type ear struct {
	pipe  *os.File
	lines *bufio.Scanner
}

func (b *bench) listen(slug string) ear {
	path := filepath.Join(b.Dir, slug+".log")
	scratch.Check(syscall.Mkfifo(path, 0o666))
	pipe := scratch.Must(os.OpenFile(path, os.O_RDWR, 0))
	return ear{pipe, bufio.NewScanner(pipe)}
}

func (e ear) hear(messages int) {
	e.pipe.SetReadDeadline(time.Now().Add(time.Minute))
	for messages > 0 {
		expect(e.lines.Scan(), "mail to arrive")
		if e.lines.Text() == remark {
			messages--
		}
	}
}

func (b *bench) arrival() {
	heard := b.listen("pm")
	b.spawn("pm", "puppet")
	send := []string{"termlings", "message", "pm", remark}
	m := medians(101, func() time.Duration {
		b.awaitIdle("pm")
		cmd := b.Command(send...)
		took := timed(func() {
			scratch.Check(cmd.Start())
			heard.hear(1)
		})
		scratch.Check(cmd.Wait())
		b.awaitIdle("pm")
		return took
	}, b.floor(), b.sync())
	b.judgeSynced("send to arrival", ratio{took: m[0], baseline: m[1], most: 15}, syncs{most: 3, each: m[2]}, send[1:]...)
}

func (b *bench) burst() {
	sendAll := func(slug string) {
		var senders sync.WaitGroup
		for range 8 {
			senders.Go(func() {
				for range 25 {
					b.termlings("message", slug, remark)()
				}
			})
		}
		senders.Wait()
	}
	untilHeard := func(slug string, argv ...string) trial {
		heard := b.listen(slug)
		b.spawn(slug, argv...)
		return func() time.Duration {
			time.Sleep(quietWait) // each round finds the agent at rest
			return timed(func() {
				var sending sync.WaitGroup
				sending.Go(func() { sendAll(slug) })
				heard.hear(200)
				sending.Wait()
			})
		}
	}
	m := medians(5, func() time.Duration { return timed(func() { sendAll("support") }) },
		untilHeard("pm", "puppet"), untilHeard("developer", "sh", "-c", "exec cat >>developer.log"))
	b.judge("200 messages to a program that reports", ratio{took: m[1], baseline: m[0], of: "the sends", most: 2})
	b.judge("200 messages to cat", ratio{took: m[2], baseline: m[0], of: "the sends", most: 2, less: allowance{quietWait, "a quiet wait"}})
}

// idle watches a launcher that has handed over 400 messages, once it is at rest,
// while another agent gets mail.
func (b *bench) idle() {
	pid := b.spawn("pm", "puppet")
	for range 400 {
		b.Run("termlings", "message", "pm", "--wait", remark)
	}
	// It gives its memory back by the second heartbeat, and wakes once more soon after.
	time.Sleep(3 * presence.Heartbeat)
	wakings := b.wakings(pid)
	// All launchers share the program's pages, which the figure for ten agents counts.
	size := memoryOf(pid, "RssAnon")
	b.report("idle launcher, after 400 messages", megabytes(size), megabytes(memoryOf(pid, "VmRSS"))+" with its program", "5 MB", size <= 5e6)
	b.judgeWakings(wakings)
}

// beats is for how many heartbeats wakings are counted.
const beats = 4

// wakings counts those of some processes while another agent gets mail.
func (b *bench) wakings(pids ...int) int {
	switches := func() (n int64) {
		for _, pid := range pids {
			for _, thread := range scratch.Must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", pid))) {
				n += statusField(thread, "voluntary_ctxt_switches")
			}
		}
		return n
	}
	// Several threads take part in one waking, so switches soon after its start count with it.
	chatter := time.NewTicker(time.Second)
	defer chatter.Stop()
	wakings := 0
	before := switches()
	lastAt := time.Time{}
	for end := time.Now().Add(beats * presence.Heartbeat); time.Now().Before(end); time.Sleep(10 * time.Millisecond) {
		select {
		case <-chatter.C:
			b.Run("termlings", "message", "developer", remark)
		default:
		}
		if now := switches(); now != before {
			if time.Since(lastAt) > 250*time.Millisecond {
				wakings++
				lastAt = time.Now()
			}
			before = now
		}
	}
	return wakings
}

func (b *bench) judgeWakings(wakings int) {
	b.report(fmt.Sprintf("  its wakings in %d heartbeats", beats), fmt.Sprint(wakings), "", fmt.Sprint(beats), wakings <= beats)
}

func (b *bench) crowd() {
	few := &bench{Project: b.twin()}
	defer few.Close()
	gather := func(b *bench, agents int) (status, messages trial) {
		scratch.Check(os.RemoveAll(filepath.Join(b.Dir, ".termlings/agents")))
		for i := range agents {
			b.Hire(fmt.Sprint("a", i))
			b.spawn(fmt.Sprint("a", i), "puppet")
		}
		expect(strings.Count(b.Run("termlings", "presence", "--json"), `"idle"`) == agents, "everyone to be idle")
		each := time.Duration(agents)
		return func() time.Duration { return b.termlings("presence")() / each }, func() (took time.Duration) {
			for i := range agents {
				took += b.termlings("message", fmt.Sprint("a", i), remark)()
			}
			return took / each
		}
	}
	status100, messages100 := gather(b, 100)
	status10, messages10 := gather(few, 10)
	m := medians(51, status100, status10)
	b.judge("100 live agents: presence, each", ratio{took: m[0], baseline: m[1], of: "10", most: 2})
	m = medians(5, messages100, messages10)
	b.judge("100 live agents: a message, each", ratio{took: m[0], baseline: m[1], of: "10", most: 2})
}
