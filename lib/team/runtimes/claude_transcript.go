package runtimes

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"termlings/lib/model/prices"
	"termlings/lib/sys/disk"
)

func claudeTranscripts() transcriptFormat {
	return transcriptFormat{find: findClaudeTranscript, decode: claudeDecoder, files: claudeFiles, resumesAfter: 90 * time.Second}
}

// findClaudeTranscript follows /clear and /resume. Claude Code names its conversation in
// a file for each process, whose id in a sandbox is not known outside.
func findClaudeTranscript(run Run) (id, path string) {
	folder := claudeFolder(run.Env)
	status := filepath.Join(folder, "sessions", strconv.Itoa(run.PID)+".json")
	if run.Alone {
		status = newest(folder, "sessions/*.json", run.Since, func(path string) bool { return claudeSession(path) != "" })
	}
	id = cmp.Or(claudeSession(status), run.Conversation)
	if !isUUID(id) {
		return "", ""
	}
	return id, newest(folder, "projects/*/"+id+".jsonl", time.Time{}, func(string) bool { return true })
}

// claudeSession is empty for a claude that the agent has run as a command.
func claudeSession(status string) string {
	var session struct {
		ID   string `json:"sessionId"`
		Kind string `json:"kind"`
		From string `json:"entrypoint"`
	}
	if isPlainFile(status) {
		disk.Settings.ReadJSON(status, &session)
	}
	if session.Kind != "interactive" || session.From != "cli" {
		return ""
	}
	return session.ID
}

func claudeFiles(path string) []string {
	dir := filepath.Join(strings.TrimSuffix(path, ".jsonl"), "subagents")
	names, _ := disk.Files(dir, ".jsonl")
	paths := []string{path}
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name+".jsonl"))
	}
	return paths
}

type claudeLine struct {
	Type      string    `json:"type"`
	Time      time.Time `json:"timestamp"`
	Parent    string    `json:"parentUuid"`
	Sidechain bool      `json:"isSidechain"`
	Message   struct {
		ID      string          `json:"id"`
		Model   string          `json:"model"`
		Content json.RawMessage `json:"content"`
		Usage   struct {
			Input      int64 `json:"input_tokens"`
			Output     int64 `json:"output_tokens"`
			CacheRead  int64 `json:"cache_read_input_tokens"`
			CacheWrite int64 `json:"cache_creation_input_tokens"`
			Lifetimes  struct {
				Hour int64 `json:"ephemeral_1h_input_tokens"`
			} `json:"cache_creation"`
			Tier   string           `json:"service_tier"`
			Speed  string           `json:"speed"`
			Region string           `json:"inference_geo"`
			Tools  map[string]int64 `json:"server_tool_use"`
		} `json:"usage"`
	} `json:"message"`
	// A message that came during a turn is an attachment.
	Attachment struct {
		Type   string          `json:"type"`
		Prompt json.RawMessage `json:"prompt"`
	} `json:"attachment"`
	IsError bool `json:"isApiErrorMessage"`
	Status  int  `json:"apiErrorStatus"`
	Quota   struct {
		ResetsAt int64 `json:"resetsAt"`
	} `json:"quotaLimits"`
}

func claudeDecoder() func([]byte) entry {
	// A prompt that was taken back stays in the file, and the next one has the same parent.
	parents := map[string]bool{}
	return func(raw []byte) entry {
		var line claudeLine
		json.Unmarshal(raw, &line)
		e := entry{at: line.Time}
		switch {
		case line.Type == "user" && !line.Sidechain && !parents[line.Parent]:
			parents[line.Parent] = true
			e.given = textOf(line.Message.Content)
		case line.Attachment.Type == "queued_command":
			e.given = textOf(line.Attachment.Prompt)
		case line.Type != "assistant":
		case line.IsError:
			e.failure = &Failure{Message: textOf(line.Message.Content), Status: line.Status}
			if line.Quota.ResetsAt > 0 {
				e.failure.Resets = time.Unix(line.Quota.ResetsAt, 0)
			}
		default:
			e.said = textOf(line.Message.Content)
			used := line.Message.Usage
			e.request = &Request{ID: line.Message.ID, Model: line.Message.Model, At: line.Time,
				Tokens: prices.Tokens{Input: used.Input, Output: used.Output, CacheRead: used.CacheRead, CacheWrite: used.CacheWrite, HourCacheWrite: used.Lifetimes.Hour}}
			e.request.Extras = prices.Extras{Tier: prices.TierOf(used.Tier, used.Speed, used.Region), Tools: map[string]int64{}}
			for key, calls := range used.Tools {
				if calls > 0 {
					e.request.Extras.Tools[strings.TrimSuffix(key, "_requests")] = calls
				}
			}
		}
		return e
	}
}
