package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/proc"
	"termlings/lib/team/presence"
	"termlings/testscripts/scratch"
)

// world plays a model that answers at once, and a user's proxy with a file of 200 MB.
func world(w http.ResponseWriter, r *http.Request) {
	const pieces, piece = 800, 250_000
	var to io.Writer = w
	switch r.Method {
	case http.MethodPost:
		io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		io.WriteString(w, `data: {"type":"response.created","response":{"model":"gpt-5"}}`+"\n\n")
		w.(http.Flusher).Flush()
		time.Sleep(2 * time.Millisecond) // or the end would come with the first byte
		io.WriteString(w, `data: {"type":"response.completed","response":{"usage":{"input_tokens":9,"output_tokens":9}}}`+"\n\n")
		return
	case http.MethodConnect:
		conn, _, err := w.(http.Hijacker).Hijack()
		scratch.Check(err)
		defer conn.Close()
		io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
		to = conn
	default:
		w.Header().Set("Content-Length", fmt.Sprint(pieces*piece))
	}
	content := make([]byte, piece)
	for range pieces {
		to.Write(content)
	}
}

// network measures an agent that has a budget, and so is metered and checked.
func (b *bench) network() {
	server := httptest.NewServer(http.HandlerFunc(world))
	defer server.Close()
	b.Env = append(b.Env, "HTTP_PROXY="+server.URL, "HTTPS_PROXY="+server.URL, "OPENAI_BASE_URL="+server.URL+"/v1", "OPENAI_API_KEY=made-up")
	b.Write(".termlings/sandbox.json", `{"connect": ["files.test"], "keep": ["OPENAI_API_KEY"]}`)
	b.Run("termlings", "usage", "budget", "--tokens", "1e9")
	launcher := b.spawn("pm", "puppet")
	compare := func(runs int, mode string, more ...trial) []time.Duration {
		inside := func() time.Duration { return b.timedInside("pm", b.Find("caller")+" "+mode) }
		direct := func() time.Duration { return nanoseconds(b.Run("caller", mode)) }
		return medians(runs, append([]trial{inside, direct}, more...)...)
	}
	m := compare(5, "model", func() time.Duration { return medians(41, b.floor())[0] })
	expect(strings.Contains(b.Run("termlings", "usage", "--json"), `"requests": 1000`), "every call to be metered")
	b.judge("first streamed byte through the proxy", ratio{took: m[0], baseline: m[2], most: 1, less: allowance{m[1], "the direct call"}})

	family := b.ourProcesses(launcher)
	proxy := family[slices.IndexFunc(family, isProxy)]
	before := memoryOf(proxy, "VmHWM")
	for _, mode := range []string{"download", "tunnel"} {
		m = compare(7, mode)
		b.judge("200 MB through the proxy: "+mode, ratio{took: m[0], baseline: m[1], of: "direct", most: 2})
	}
	grown := memoryOf(proxy, "VmHWM") - before
	b.report("  the proxy's peak grows by", megabytes(grown), "", "2 MB", grown <= 2e6)

	b.idleTeam(launcher)
}

// idleTeam measures ten agents that have called their model, since they share the pages
// of our programs. Wakings are counted for the first.
func (b *bench) idleTeam(first int) {
	const agents = 10
	launchers := []int{first}
	for i := 1; i < agents; i++ {
		slug := fmt.Sprint("a", i)
		b.Hire(slug)
		launchers = append(launchers, b.spawn(slug, "puppet"))
		b.timedInside(slug, b.Find("caller")+" model")
	}
	all := func() (pids []int) {
		for _, launcher := range launchers {
			pids = append(pids, b.ourProcesses(launcher)...)
		}
		return pids
	}
	busy := proportional(all()) / agents
	time.Sleep(4 * presence.Heartbeat)
	working := all()
	scratch.Await("the proxies to leave", func() bool { return !slices.ContainsFunc(working, isProxy) })
	time.Sleep(presence.Heartbeat)
	size := proportional(all()) / agents
	b.report("each of 10 idle agents, after model calls", megabytes(size), megabytes(busy)+" until its proxy has left", "12 MB", size <= 12e6)
	b.judgeWakings(b.wakings(b.ourProcesses(first)...))
}

// ourProcesses returns a launcher, and those of its descendants that are our tools.
func (b *bench) ourProcesses(launcher int) []int {
	tools := b.Run("termlings", "--exec-path")
	return slices.DeleteFunc(append(proc.Descendants(launcher), launcher), func(pid int) bool {
		return filepath.Dir(programOf(pid)) != strings.TrimSpace(tools)
	})
}

func proportional(pids []int) (size int64) {
	for _, pid := range pids {
		size += 1024 * statusField(fmt.Sprintf("/proc/%d/smaps_rollup", pid), "Pss")
	}
	return size
}

func programOf(pid int) string {
	program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
	return program
}

func isProxy(pid int) bool { return filepath.Base(programOf(pid)) == "proxy" }
