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

const (
	store = ".termlings/store/"
	queue = store + "message-queue/pm.queue.jsonl"
)

// senders kills one of several writers that run at once. An aimed kill takes
// each in turn, at the first write in its folder.
func senders(t *trial) func() {
	writers := []struct {
		write, list, folder string
		padding             int
		done                []string
	}{
		{write: "message pm -", list: "conversation pm --limit 100000", folder: "messages/dms"},
		{write: "message pm -", list: "inbox pm", folder: "message-queue"},
		{write: "message developer -", list: "inbox developer", folder: "message-queue", padding: 1 << 20},
		{write: "task create TOKEN", list: "task list", folder: "tasks"},
		{write: "task create TOKEN", list: "task list", folder: "tasks"},
		{write: "schedule create pm TOKEN --at +1h", list: "schedule list", folder: "message-schedules"},
		{write: "request confirm TOKEN", list: "request list", folder: "requests"},
	}
	span := 20 * time.Millisecond
	return func() {
		var running []*exec.Cmd
		var tokens []string
		victim := t.random.IntN(len(writers))
		earlier, aimed := t.aimed()
		if aimed {
			victim = earlier % len(writers)
		}
		for i, w := range writers {
			token := t.token()
			argv := strings.Fields("termlings " + strings.Replace(w.write, "TOKEN", token, 1))
			input := token + strings.Repeat("x", w.padding)
			tokens = append(tokens, token)
			if aimed && i == victim {
				cmd, disarm := t.startArmed(t.inFolder(w.folder, written), input, argv...)
				defer disarm()
				running = append(running, cmd)
			} else {
				running = append(running, t.start(input, argv...))
			}
		}
		span = (span + timed(func() {
			if !aimed {
				t.pause(span)
				running[victim].Process.Kill()
			}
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

// launchers kills one while it starts, or hands over mail, or serves a call. An
// aimed kill comes as it takes mail out of the queue.
func launchers(t *trial) func() {
	const launcher = "termlings-launcher "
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
	killAtRandom := func() {
		send()
		starting := t.start("", spawn...)
		moment := time.Duration(t.random.Int64N(int64(span)))
		killed := make(chan bool)
		time.AfterFunc(moment, func() {
			scratch.Await("a launcher", func() bool { return t.kill(launcher) })
			close(killed)
		})
		send()
		starting.Wait() // it fails if its launcher dies first
		send()
		<-killed
	}
	killAtRemoval := func() {
		t.Run(spawn...)
		t.Run("termlings", "presence", "wait", "pm", "--timeout", "60")
		scratch.Await("the queue to empty", func() bool { return t.read(queue) == "" })
		defer t.inFolder("message-queue", replaced).arm(t.only(launcher))()
		send()
		scratch.Await("the queue to be replaced", func() bool { return len(t.find(launcher)) == 0 })
	}
	return func() {
		if _, aimed := t.aimed(); aimed {
			killAtRemoval()
		} else {
			killAtRandom()
		}
		t.Run("termlings", "stop", "pm") // or it would come back by itself
		t.landed++
		t.inspect()
		t.checkHolds("the queue and what the agent read", t.read(queue)+t.read("pm.log"), sent)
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
// An aimed kill hits the app's own run-due, which does the writing, as an item is
// queued, enters history, or is saved as sent.
func scheduler(t *trial) func() {
	overdue := func() (tokens []string) {
		scratch.Check(os.RemoveAll(filepath.Join(t.Dir, store)))
		a := t.token()
		b := t.token()
		c := t.token()
		d := t.token()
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
	serve := []string{"termlings", "scheduler", "--daemon"}
	killAtStep := func(step int) {
		const history = store + "messages/dms/agent:pm.jsonl"
		t.Write(queue, "")
		t.Write(history, "")
		senders := []struct{ tool, folder string }{{"calendar", "calendar"}, {"schedule", "message-schedules"}, {"task", "tasks"}}
		sender := senders[step%len(senders)]
		wires := []tripwire{{filepath.Join(t.Dir, queue), written}, {filepath.Join(t.Dir, history), written}, t.inFolder(sender.folder, replaced)}
		wire := wires[step/len(senders)%len(wires)]
		victim, disarm := t.startArmed(wire, "", "termlings", sender.tool, "run-due")
		defer disarm()
		if t.succeeded(victim) {
			t.Fatalf("%s run-due did not change %s in the way expected", sender.tool, wire.path)
		}
	}
	return func() {
		tokens := overdue()
		if earlier, aimed := t.aimed(); aimed {
			killAtStep(earlier)
		} else {
			daemon := t.start("", serve...)
			t.pause(span)
			daemon.Process.Kill()
			t.succeeded(daemon)
		}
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

// acp kills the runtime in a turn that runs commands. A result that the console
// was told of must be in the session, and the session must go on. An aimed kill
// comes as the log is opened for that result.
func acp(t *trial) func() {
	t.ServeModel()
	temp := filepath.Join(t.Root, "temp")
	scratch.Check(os.Mkdir(temp, 0o777))
	t.Env = append(t.Env, "TMPDIR="+temp)
	ask := func(session, token string) []string {
		const hold = "test ! -e hold || { echo yes >held; while test -e hold; do sleep 0.01; done; }"
		return []string{"termlings", "console", "-session", session, "-format", "jsonl", "-p",
			fmt.Sprintf("RUN sleep 1000 >/dev/null 2>&1 & %s; printf '%%s%%s' %s out\nNEXT\nRUN pwd\nNEXT\nSAY done", hold, token)}
	}
	span := timed(func() { t.Run(ask("timing", t.token())...) })
	runtime := filepath.Join(strings.TrimSpace(t.Run("termlings", "--exec-path")), "acp")
	logs := func(session string) []string {
		return scratch.Must(filepath.Glob(filepath.Join(t.Home, ".local/state/termlings/sessions/*", session, "log.jsonl")))
	}
	var told []string
	return func() {
		session, token := fmt.Sprint("s", t.landed/5), t.token()
		_, aimed := t.aimed()
		if aimed {
			t.Write("hold", "")
		}
		var events strings.Builder
		console := t.Command(ask(session, token)...)
		console.Stdout = &events
		scratch.Check(console.Start())
		killed, disarm := aimed, func() {}
		if aimed {
			scratch.Await("the command to begin", func() bool { return t.read("held") != "" })
			disarm = tripwire{logs(session)[0], opened}.arm(t.only(runtime))
			scratch.Check(os.Remove(filepath.Join(t.Dir, "held")))
			scratch.Check(os.Remove(filepath.Join(t.Dir, "hold")))
		} else {
			t.pause(span)
			killed = t.kill(runtime)
		}
		err := console.Wait()
		disarm()
		if err != nil && killed {
			t.landed++
		} else if err != nil {
			t.Fatalf("the turn failed by itself:\n%s", &events)
		}
		for line := range strings.Lines(events.String()) {
			// The output of a command that still runs is shown, but not yet promised.
			if strings.Contains(line, token+"out") && !strings.Contains(line, `"status":"in_progress"`) {
				told = append(told, token+"out")
			}
		}
		t.inspect()
		span = timed(func() { t.Run(ask(session, t.token())...) })
		var logged string
		for _, path := range logs("*") {
			logged += string(scratch.Must(os.ReadFile(path)))
		}
		t.checkHolds("the sessions", logged, told)
		if left := scratch.Must(os.ReadDir(temp)); len(left) > 0 {
			t.Errorf("the next turn left %v in %s", left, temp)
		}
	}
}
