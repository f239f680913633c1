package server

import (
	"context"
	"errors"
	"fmt"

	"termlings/cmd/acp/internal/loop"
	"termlings/lib/model/sessionlog"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/ids"
)

func (s *session) showCompacting(failure error) {
	switch {
	case s.client.Session.Compaction == nil:
	case failure == nil:
		s.compaction = ids.UUID()
		s.send(acp.CompactionUpdate{ID: s.compaction, Status: acp.StatusInProgress})
	case errors.Is(failure, context.Canceled):
		s.send(acp.CompactionUpdate{ID: s.compaction, Status: acp.StopCancelled})
	default:
		s.send(acp.CompactionUpdate{ID: s.compaction, Status: acp.StatusFailed, Error: failure.Error()})
	}
}

func (s *session) showCompacted(done sessionlog.Compaction) {
	if s.client.Session.Compaction != nil {
		s.send(compactionOf(s.compaction, done))
	} else if done.Trigger != "manual" { // that has an answer of its own
		s.notify(loop.Notice{Text: compacted(done)})
	}
	s.send(acp.UsageUpdate{Used: done.After, Size: s.agent.Window()})
}

func compactionOf(id string, done sessionlog.Compaction) acp.CompactionUpdate {
	update := acp.CompactionUpdate{ID: id, Status: acp.StatusCompleted}
	if done.Summary != "" {
		update.Summary = []acp.Content{acp.Text(done.Summary)}
	}
	return update
}

func compacted(done sessionlog.Compaction) string {
	return fmt.Sprintf("Compacted the context from about %d to %d tokens.", done.Before, done.After)
}
