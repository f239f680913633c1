package modelserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A step is one directive. For a CALL, text is the arguments.
type step struct{ verb, text, tool, id string }

// A reply is what to stream: SAY, THINK, REDACTED, CALL, HOLD, ERROR and CUT.
type reply struct {
	steps  []step
	stop   string // end, tool_calls, or what STOP gave
	serial int
}

const (
	outputTokens    = 20
	reasoningTokens = 5 // of outputTokens
)

func parseScript(text string) (replies [][]step) {
	var steps []step
	for line := range strings.Lines(text) {
		switch verb, rest, _ := strings.Cut(strings.TrimSpace(line), " "); verb {
		case "NEXT":
			replies = append(replies, steps)
			steps = nil
		case "SAY", "THINK", "REDACTED", "CALL", "RUN", "HOLD", "STOP", "FAIL", "QUOTA", "OVERFLOW", "ERROR", "CUT":
			steps = append(steps, step{verb: verb, text: rest})
		}
	}
	if steps != nil {
		replies = append(replies, steps)
	}
	return replies
}

// scripted returns the reply that the newest user text asks for, if any.
func (r *Request) scripted() (steps []step, found bool) {
	spoken := 0
	for i, t := range slices.Backward(r.turns) {
		if t.role == "assistant" {
			spoken++
		}
		if t.role != "user" {
			continue
		}
		if replies := parseScript(t.text); spoken < len(replies) {
			return replies[spoken], true
		} else if replies != nil || i == 0 {
			break
		}
		// A message may go on from the one before, or only carry a tool's images.
		if before := r.turns[i-1].role; before != "user" && (before != "tool" || t.images == 0) {
			break
		}
	}
	return nil, false
}

// filed returns the first reply of DIR/script that was not given yet.
func (s *Server) filed() []step {
	if s.Dir == "" {
		return nil
	}
	text, _ := os.ReadFile(filepath.Join(s.Dir, "script"))
	for i, steps := range parseScript(string(text)) {
		if i >= len(s.used) || s.used[i] != fmt.Sprint(steps) {
			s.used = s.used[:i]
			return steps
		}
	}
	return nil
}

func (s *Server) choose(protocol wire, r *Request) (reply, *failure) {
	steps, inline := r.scripted()
	attempt := sign(r.Wire, r.History)
	if !inline {
		steps = s.filed()
		attempt = fmt.Sprint(len(s.used), steps)
	}
	s.serial++
	out := reply{stop: "end", serial: s.serial}
	faults := 0
	for _, st := range steps {
		switch st.verb {
		case "FAIL", "QUOTA", "OVERFLOW", "ERROR", "CUT":
			faults++
			if faults <= s.attempts[attempt] {
				continue
			}
			s.attempts[attempt]++
			out.steps = append(out.steps, st)
			return out, s.failure(protocol, r, st)
		default:
			out.add(st, r)
		}
	}
	if !inline && steps != nil {
		s.used = append(s.used, fmt.Sprint(steps))
	}
	if out.stop == "end" && !slices.ContainsFunc(out.steps, func(st step) bool { return st.verb == "SAY" }) {
		text := "ok"
		if r.User == "" && len(r.Results) > 0 {
			text = "done: {results}"
		}
		out.add(step{verb: "SAY", text: text}, r)
	}
	return out, nil
}

func (out *reply) add(st step, r *Request) {
	switch st.verb {
	case "STOP":
		out.stop = st.text
		return
	case "SAY", "THINK":
		st.text = strings.NewReplacer(`\n`, "\n", "{results}", strings.Join(r.Results, "\n")).Replace(st.text)
	case "RUN":
		arguments, _ := json.Marshal(object{"command": st.text})
		out.add(step{verb: "CALL", text: r.shell + " " + string(arguments)}, r)
		return
	case "CALL":
		if len(r.Tools) == 0 {
			return
		}
		st.tool, st.text, _ = strings.Cut(st.text, " ")
		st.id = fmt.Sprintf("call_%d_%d", out.serial, len(out.steps))
		if out.stop == "end" {
			out.stop = "tool_calls"
		}
	}
	out.steps = append(out.steps, st)
}

// failure is nil for the faults that come in the stream.
func (s *Server) failure(protocol wire, r *Request, st step) *failure {
	switch st.verb {
	case "OVERFLOW":
		return protocol.overflow(r.Tokens, r.Tokens-1)
	case "QUOTA":
		return &failure{status: 429, code: "insufficient_quota", message: "You exceeded your current quota, please check your plan and billing details."}
	case "FAIL":
		number, message, _ := strings.Cut(st.text, " ")
		status, _ := strconv.Atoi(number)
		return &failure{status: cmp.Or(status, 500), message: cmp.Or(message, "scripted failure"), retry: status == 429 || status >= 500}
	}
	return nil
}

// stopAs returns the wire's word for the reply's end.
func (out reply) stopAs(words map[string]string) string { return cmp.Or(words[out.stop], out.stop) }
