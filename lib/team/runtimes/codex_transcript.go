package runtimes

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"termlings/lib/model/prices"
	"termlings/lib/sys/disk"
)

// A thread is stored as sessions/YEAR/MONTH/DAY/rollout-TIME-ID.jsonl.
const rolloutPattern = "*/*/*/rollout-*.jsonl"

func threadOf(rollout string) string {
	stem := strings.TrimSuffix(rollout, ".jsonl")
	return stem[max(len(stem)-36, 0):]
}

func codexTranscripts() transcriptFormat {
	return transcriptFormat{find: findRollout, decode: func() func([]byte) entry { return decodeCodex }, files: codexFiles}
}

// findRollout follows /clear and /new. Among the user's own threads, a new one still
// has this start's marker, since it gets the same developer instructions.
func findRollout(run Run) (id, path string) {
	path = newest(filepath.Join(codexHome(run.Env), "sessions"), rolloutPattern, time.Time{}, func(path string) bool {
		if threadOf(path) == run.Conversation {
			return true
		}
		info, err := os.Lstat(path)
		if err != nil || info.ModTime().Before(run.Since) || !isUUID(threadOf(path)) || !isOwnThread(path) {
			return false
		}
		return run.Alone || run.Marker != "" && opensWith(path, run.Marker)
	})
	return threadOf(path), path
}

// A codexLine is one of a rollout.
type codexLine struct {
	Type    string    `json:"type"`
	Time    time.Time `json:"timestamp"`
	Payload struct {
		Type    string          `json:"type"`
		Role    string          `json:"role"`
		Content json.RawMessage `json:"content"`
		// Source is "cli", or for a thread that another has started an object that names that.
		Source json.RawMessage `json:"source"`
		Error  *struct {
			Message string          `json:"message"`
			Kind    json.RawMessage `json:"codex_error_info"`
		} `json:"error"`
		Limits struct {
			Primary   codexLimit `json:"primary"`
			Secondary codexLimit `json:"secondary"`
		} `json:"rate_limits"`
		Response string `json:"response_id"`
		Model    string `json:"model"`
		Usage    struct {
			Prompt     int64 `json:"input_tokens"`
			Output     int64 `json:"output_tokens"`
			CacheRead  int64 `json:"cached_input_tokens"`
			CacheWrite int64 `json:"cache_write_input_tokens"`
		} `json:"usage"`
	} `json:"payload"`
}

type codexLimit struct {
	Used     float64 `json:"used_percent"`
	ResetsAt int64   `json:"resets_at"`
}

func sourceOf(rollout string) string {
	for line := range disk.ReadLog[json.RawMessage](rollout) {
		var first codexLine
		json.Unmarshal(line, &first)
		return string(first.Payload.Source)
	}
	return ""
}

func isOwnThread(rollout string) bool { return sourceOf(rollout) == `"cli"` }

// codexFiles adds the threads that one has started, as far as they lie beside it or in today's folder.
func codexFiles(path string) []string {
	sessions := filepath.Dir(filepath.Dir(filepath.Dir(filepath.Dir(path))))
	paths := []string{path}
	for _, dir := range slices.Compact([]string{filepath.Dir(path), filepath.Join(sessions, time.Now().Format("2006/01/02"))}) {
		names, _ := disk.Files(dir, ".jsonl")
		for _, name := range names {
			if other := filepath.Join(dir, name+".jsonl"); other > path && isPlainFile(other) && strings.Contains(sourceOf(other), threadOf(path)) {
				paths = append(paths, other)
			}
		}
	}
	return paths
}

func decodeCodex(raw []byte) entry {
	var line codexLine
	json.Unmarshal(raw, &line)
	e := entry{at: line.Time}
	p := line.Payload
	switch {
	case line.Type == "token_usage_record":
		used := p.Usage
		e.request = &Request{ID: p.Response, Model: p.Model, At: line.Time,
			Tokens: prices.Tokens{Input: used.Prompt - used.CacheRead - used.CacheWrite, Output: used.Output, CacheRead: used.CacheRead, CacheWrite: used.CacheWrite}}
	case p.Type == "message" && p.Role == "user":
		e.given = textOf(p.Content)
	case p.Type == "message" && p.Role == "assistant":
		e.said = textOf(p.Content)
	case p.Type == "function_call_output":
		e.given = " "
	case p.Type == "token_count":
		e.failure = &Failure{}
		for _, limit := range []codexLimit{p.Limits.Primary, p.Limits.Secondary} {
			if resets := time.Unix(limit.ResetsAt, 0); limit.Used >= 100 && resets.After(e.failure.Resets) {
				e.failure.Resets = resets
			}
		}
	case p.Type == "task_complete" && p.Error != nil:
		kind := strings.Trim(string(p.Error.Kind), `"`)
		e.failure = &Failure{Message: p.Error.Message, Status: map[string]int{"usage_limit_exceeded": 429, "unauthorized": 401, "bad_request": 400, "context_window_exceeded": 400}[kind]}
		if kind == "other" && strings.HasPrefix(p.Error.Message, "{") { // Codex shows the body of a 400 as it is
			e.failure.Status = 400
		}
	}
	return e
}
