package runtimes

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"termlings/lib/model/prices"
	"termlings/lib/sys/disk"
)

// piSessionID returns the id in the name of a session's file, which is TIME_ID.jsonl.
func piSessionID(path string) string {
	_, id, _ := strings.Cut(strings.TrimSuffix(filepath.Base(path), ".jsonl"), "_")
	return id
}

func piSessionFile(home, id string) string {
	return newest(filepath.Join(home, "sessions"), "*.jsonl", time.Time{}, func(path string) bool { return piSessionID(path) == id })
}

// findPiSession prefers one that was written in this run, as after /new. The folder is the agent's own.
func findPiSession(run Run) (id, path string) {
	path = newest(filepath.Join(run.Home, "sessions"), "*.jsonl", run.Since, func(path string) bool { return isUUID(piSessionID(path)) })
	path = cmp.Or(path, piSessionFile(run.Home, run.Conversation))
	return piSessionID(path), path
}

// locatePiSession minds the directory, since in another pi would begin a session under the same id.
func locatePiSession(l Launch, _ []string, id string, _ int64) (string, error) {
	path := piSessionFile(l.Home, id)
	if path == "" {
		return "", fmt.Errorf("no session %s under %s", id, filepath.Join(l.Home, "sessions"))
	}
	log := disk.Follower[struct {
		Dir string `json:"cwd"`
	}]{Path: path}
	for header, err := range log.Read() {
		if err == nil && !l.Moves && disk.Resolve(header.Dir) == disk.Resolve(cmp.Or(l.DirThere, l.Dir)) {
			return id, nil
		}
		break
	}
	return "", errMoved
}

func piDecoder() func([]byte) entry {
	return func(raw []byte) entry {
		var line struct {
			ID      string    `json:"id"`
			At      time.Time `json:"timestamp"`
			Message struct {
				Role    string          `json:"role"`
				Content json.RawMessage `json:"content"`
				Model   string          `json:"model"`
				Error   string          `json:"errorMessage"`
				Usage   struct {
					Input, Output, CacheRead, CacheWrite int64
				} `json:"usage"`
			} `json:"message"`
		}
		json.Unmarshal(raw, &line)
		e, m := entry{at: line.At}, line.Message
		switch {
		case m.Role == "user" || m.Role == "toolResult":
			e.given = textOf(m.Content) + " "
		case m.Role == "assistant" && m.Error != "":
			e.failure = &Failure{Message: m.Error}
		case m.Role == "assistant":
			e.said = textOf(m.Content)
		}
		if m.Role == "assistant" {
			tokens := prices.Tokens{Input: m.Usage.Input, Output: m.Usage.Output, CacheRead: m.Usage.CacheRead, CacheWrite: m.Usage.CacheWrite}
			e.request = &Request{ID: fmt.Sprint(line.ID, line.At.UnixMilli()), Model: m.Model, At: line.At, Tokens: tokens}
		}
		return e
	}
}
