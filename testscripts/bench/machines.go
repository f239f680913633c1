package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"termlings/lib/sys/environ"
	"termlings/lib/team/presence"
	"termlings/testscripts/scratch"
)

// oneWay is the delay of a stand-in link in each direction.
const oneWay = "10ms"

// machine returns the command that reaches a stand-in for another.
func (b *bench) machine(number int) string {
	return fmt.Sprintf("%s %s/machine-%d %s", b.Find("distant"), b.Root, number, oneWay)
}

// routeElsewhere makes the project a repository whose agents are puppets, and spreads
// them over some machines.
func (b *bench) routeElsewhere(agents, machines int) {
	scratch.Check(os.RemoveAll(filepath.Join(b.Dir, ".termlings/agents")))
	var routes []string
	for i := range agents {
		b.Hire(fmt.Sprint("a", i))
		routes = append(routes, fmt.Sprintf(`"a%d": {"on": %q}`, i, b.machine(i%machines)))
	}
	b.Write(".termlings/spawn.json", `{"default": {"runtime": "puppet"}, "runtimes": {"puppet": {"default": {"command": "puppet"}}},
		"agents": {`+strings.Join(routes, ",")+"}}")
	b.Run("git", "init", "-q")
	b.Run("git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "commit", "-q", "--allow-empty", "-m", "first")
}

// roundTrip is the trial of one byte through a link and back.
func (b *bench) roundTrip() (try trial, stop func()) {
	echo := b.Command(append(strings.Fields(b.machine(0)), "cat")...)
	input := scratch.Must(echo.StdinPipe())
	output := scratch.Must(echo.StdoutPipe())
	scratch.Check(echo.Start())
	try = func() time.Duration {
		return timed(func() {
			scratch.Must(input.Write([]byte{1}))
			scratch.Must(output.Read(make([]byte, 1)))
		})
	}
	return try, func() {
		input.Close()
		echo.Wait()
	}
}

func (b *bench) remoteCall() {
	b.routeElsewhere(1, 1)
	b.Hire("local")
	b.Run("termlings", "task", "create", "A task", remark)
	calls := func(slug string) trial {
		b.Run("termlings", "spawn", slug)
		return func() time.Duration {
			return nanoseconds(b.Run("termlings", "checkout", "shell", slug, "--", b.Find("repeat"), "termlings", "task", "list"))
		}
	}
	echo, stop := b.roundTrip()
	defer stop()
	m := medians(3, calls("a0"), calls("local"))
	b.judge("task list from another machine", ratio{took: m[0], baseline: m[1], of: "from a sandbox here", most: 3, less: allowance{medians(51, echo)[0], "a round trip"}})
}

// A farCrowd is what each agent of a team on four machines costs.
type farCrowd struct {
	start, turn time.Duration
	// here and there are proportional memory.
	here, there int64
}

func (b *bench) gatherElsewhere(agents int) (each farCrowd) {
	b.routeElsewhere(agents, 4)
	each.start = timed(func() {
		b.Run("termlings", "spawn", "--all")
		b.Run("termlings", "presence", "wait", "--all", "--timeout", "300")
	}) / time.Duration(agents)
	expect(strings.Count(b.Run("termlings", "presence", "--json"), `"idle"`) == agents, "everyone to be idle")
	each.turn = medians(3, func() time.Duration {
		return timed(func() {
			for i := range agents {
				b.Run("termlings", "message", fmt.Sprint("a", i), "RUN termlings message human:default done")
			}
			b.Run("termlings", "presence", "wait", "--all", "--timeout", "300")
		})
	})[0] / time.Duration(agents)
	expect(strings.Count(b.Run("termlings", "conversation", "human:default", "--json", "--limit", "1000"), `"done"`) == 3*agents, "every answer")
	time.Sleep(3 * presence.Heartbeat)
	each.here, each.there = b.memoryOfTeam()
	each.here /= int64(agents)
	each.there /= int64(agents)
	return each
}

// memoryOfTeam tells our processes on this machine from those on the others by their home directory.
func (b *bench) memoryOfTeam() (here, there int64) {
	tools := strings.TrimSpace(b.Run("termlings", "--exec-path"))
	for _, path := range scratch.Must(filepath.Glob("/proc/[0-9]*/environ")) {
		pid := scratch.Must(strconv.Atoi(filepath.Base(filepath.Dir(path))))
		if filepath.Dir(programOf(pid)) != tools {
			continue
		}
		variables, _ := os.ReadFile(path)
		switch home := environ.Env(strings.Split(string(variables), "\x00")).Get("HOME"); {
		case home == b.Home:
			here += proportional([]int{pid})
		case strings.HasPrefix(home, b.Root+"/machine-"):
			there += proportional([]int{pid})
		}
	}
	return here, there
}

func (b *bench) remoteCrowd() {
	small := &bench{Project: b.twin()}
	few := small.gatherElsewhere(10)
	small.Close()
	many := b.gatherElsewhere(100)
	b.judge("100 agents on four machines: a start, each", ratio{took: many.start, baseline: few.start, of: "10", most: 2})
	b.judge("  a message and its answer, each", ratio{took: many.turn, baseline: few.turn, of: "10", most: 2})
	for _, size := range []struct {
		where     string
		many, few int64
	}{{"here", many.here, few.here}, {"there", many.there, few.there}} {
		times := float64(size.many) / float64(size.few)
		b.report("  memory "+size.where+", each", megabytes(size.many), fmt.Sprintf("%.2fx 10 (%s)", times, megabytes(size.few)), "2x", times <= 2)
	}
}
