package faults

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"termlings/testscripts/scratch"
)

const store = ".termlings/store/"

// senders kills one of several writers that run at once.
func senders(t *trial) func() {
	writers := []struct {
		write, list string
		padding     int
		done        []string
	}{
		{write: "message pm -", list: "conversation pm --limit 100000"},
		{write: "message pm -", list: "inbox pm"},
		{write: "message developer -", list: "inbox developer", padding: 1 << 20},
		{write: "task create TOKEN", list: "task list"},
		{write: "task create TOKEN", list: "task list"},
		{write: "schedule create pm TOKEN --at +1h", list: "schedule list"},
		{write: "request confirm TOKEN", list: "request list"},
	}
	span := 20 * time.Millisecond
	return func() {
		var running []*exec.Cmd
		var tokens []string
		victim := t.random.IntN(len(writers))
		for _, w := range writers {
			token := t.token()
			argv := strings.Fields("termlings " + strings.Replace(w.write, "TOKEN", token, 1))
			running, tokens = append(running, t.start(token+strings.Repeat("x", w.padding), argv...)), append(tokens, token)
		}
		span = (span + timed(func() {
			t.pause(span)
			running[victim].Process.Kill()
			for i, cmd := range running {
				if t.succeeded(cmd) {
					writers[i].done = append(writers[i].done, tokens[i])
				}
			}
		})) / 3
		t.inspect()
		for i, w := range writers {
			t.checkHolds(w.list, t.Run(strings.Fields("termlings "+w.list+" --json")...), w.done)
			if w.padding > 0 { // or each round would be slower than the last
				writers[i].done = nil
				os.Remove(filepath.Join(t.Dir, store, "message-queue/developer.queue.jsonl"))
				os.Remove(filepath.Join(t.Dir, store, "messages/dms/agent:developer.jsonl"))
			}
		}
	}
}

// launchers kills one while it starts, or hands over mail, or serves a call.
func launchers(t *trial) func() {
	spawn := []string{"termlings", "spawn", "pm", "--", "puppet"}
	var sent []string
	send := func() {
		token := t.token()
		t.Run("termlings", "message", "pm", fmt.Sprintf("%s\nRUN sleep 1000 >/dev/null 2>&1 & termlings task create %[1]s && echo made %[1]s", token))
		sent = append(sent, token)
	}
	span := timed(func() {
		send()
		t.Run(spawn...)
		send()
		t.Run("termlings", "presence", "wait", "pm", "--timeout", "60")
	})
	t.Run("termlings", "stop", "pm")
	return func() {
		send()
		starting := t.start("", spawn...)
		moment := time.Duration(t.random.Int64N(int64(span)))
		killed := make(chan bool)
		time.AfterFunc(moment, func() {
			scratch.Await("a launcher", func() bool { return t.kill("termlings-launcher ") })
			close(killed)
		})
		send()
		starting.Wait() // it fails if its launcher dies first
		send()
		<-killed
		t.landed++
		t.inspect()
		t.checkHolds("the queue and what the agent read", t.read(store+"message-queue/pm.queue.jsonl")+t.read("pm.log"), sent)
		var made []string
		for line := range strings.Lines(t.read("pm.log.output")) {
			if token, found := strings.CutPrefix(strings.TrimSpace(line), "made "); found {
				made = append(made, token)
			}
		}
		t.checkHolds("the tasks", t.read(store+"tasks/tasks.json"), made)
	}
}

// scheduler kills a pass, after which the next must leave each item sent once.
func scheduler(t *trial) func() {
	overdue := func() (tokens []string) {
		scratch.Check(os.RemoveAll(filepath.Join(t.Dir, store)))
		a, b, c, d := t.token(), t.token(), t.token(), t.token()
		t.Write(store+"calendar/calendar.json", fmt.Sprintf(`[{"id": "e", "title": %q, "assignedAgents": ["developer", "pm"], "startTime": 1700000000000,
			"endTime": 1700000000000, "recurrence": "daily", "enabled": true, "nextNotification": 1700000000000}]`, a))
		t.Write(store+"message-schedules/schedules.json", fmt.Sprintf(`[
			{"id": "s1", "target": "everyone", "text": %q, "recurrence": "hourly", "time": "00:15", "timezone": "UTC", "nextRunAt": 1700000100000},
			{"id": "s2", "target": "agent:pm", "text": %q, "recurrence": "once", "time": "00:15", "timezone": "UTC", "nextRunAt": 1700000100000}]`, b, c))
		t.Write(store+"tasks/tasks.json", fmt.Sprintf(`[{"id": "t", "title": %q, "assignedTo": "pm", "dueDate": 1700000000000}]`, d))
		return []string{a, b, c, d}
	}
	overdue()
	span := timed(func() { t.Run("termlings", "scheduler") })
	return func() {
		tokens := overdue()
		daemon := t.start("", "termlings", "scheduler", "--daemon")
		t.pause(span)
		daemon.Process.Kill()
		t.succeeded(daemon)
		t.inspect()
		t.Run("termlings", "scheduler")
		for _, view := range []string{"inbox", "conversation"} {
			mail := t.Run("termlings", view, "pm", "--json")
			for _, token := range tokens {
				if times := strings.Count(mail, token); times != 1 {
					t.Errorf("%s has %s %d times:\n%s", view, token, times, mail)
				}
			}
		}
	}
}

// acp kills the runtime in a turn that runs commands. What the console was told
// of must be in the session, and the session must go on.
func acp(t *trial) func() {
	t.ServeModel()
	temp := filepath.Join(t.Root, "temp")
	scratch.Check(os.Mkdir(temp, 0o777))
	t.Env = append(t.Env, "TMPDIR="+temp)
	ask := func(session, token string) []string {
		return []string{"termlings", "console", "-session", session, "-format", "jsonl", "-p",
			fmt.Sprintf("RUN sleep 1000 >/dev/null 2>&1 & printf '%%s%%s' %s out\nNEXT\nRUN pwd\nNEXT\nSAY done", token)}
	}
	span := timed(func() { t.Run(ask("timing", t.token())...) })
	runtime := filepath.Join(strings.TrimSpace(t.Run("termlings", "--exec-path")), "acp")
	var told []string
	return func() {
		session, token := fmt.Sprint("s", t.landed/5), t.token()
		var events strings.Builder
		console := t.Command(ask(session, token)...)
		console.Stdout = &events
		scratch.Check(console.Start())
		t.pause(span)
		killed := t.kill(runtime)
		if console.Wait() != nil && killed {
			t.landed++
		} else if !console.ProcessState.Success() {
			t.Fatalf("the turn failed by itself:\n%s", &events)
		}
		if strings.Contains(events.String(), token+"out") {
			told = append(told, token+"out")
		}
		t.inspect()
		t.Run(ask(session, t.token())...)
		var logs string
		t.eachFile(func(path string) {
			if filepath.Base(path) == "log.jsonl" {
				logs += string(scratch.Must(os.ReadFile(path)))
			}
		})
		t.checkHolds("the sessions", logs, told)
		if left := scratch.Must(os.ReadDir(temp)); len(left) > 0 {
			t.Errorf("the next turn left %v in %s", left, temp)
		}
	}
}
