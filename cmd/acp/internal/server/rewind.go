package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"termlings/cmd/acp/internal/agent"
	"termlings/cmd/acp/internal/checkpoint"
	"termlings/cmd/acp/internal/loop"
	"termlings/lib/proto/acp"
	"termlings/lib/proto/jsonrpc"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

func init() {
	fixedCommands = append(fixedCommands, command{
		name: "rewind", hint: "[N [files|conversation] [keep|overwrite] | undo]", description: "Take the files or the conversation back to an earlier message",
		run: rewind,
	})
}

// The answers about files that somebody else may have changed.
const keepEdits, overwriteEdits, askAboutEach = "keep", "overwrite", "each"

// A rewinding is what /rewind was asked to do.
type rewinding struct {
	files, conversation bool
	edits               string // empty to ask
	kept                int    // of the turns
	span                int    // the first to undo
}

func markNamed(marks []loop.Mark, word string) (index int, err error) {
	n, _ := strconv.Atoi(word)
	if word == "last" {
		n = len(marks)
	}
	if n < 1 || n > len(marks) {
		return 0, diag.Hint(fmt.Errorf("there is no message %q", word), "/rewind lists them by number")
	}
	return n - 1, nil
}

func parseRewind(history loop.History, words []string) (r rewinding, err error) {
	for _, word := range words[1:] {
		switch word {
		case "files":
			r.files = true
		case "conversation":
			r.conversation = true
		case "both":
			r.files, r.conversation = true, true
		case keepEdits, overwriteEdits:
			r.edits = word
		default:
			return r, diag.Unknown("word", word, []string{"files", "conversation", "both", keepEdits, overwriteEdits}, "write /rewind N [files|conversation] [keep|overwrite]")
		}
	}
	if words[0] == "undo" {
		for i, span := range slices.Backward(history.Spans) {
			if span.Rewind {
				return rewinding{files: true, edits: r.edits, span: i}, nil
			}
		}
		return r, errors.New("no rewind has changed a file")
	}
	if !r.files && !r.conversation {
		r.files, r.conversation = true, true
	}
	if r.kept, err = markNamed(history.Marks, words[0]); err == nil {
		r.span = history.Marks[r.kept].Spans
	}
	return r, err
}

func rewind(ctx context.Context, s *session, argument string) (said reply, err error) {
	history := s.agent.History()
	if argument == "" {
		return reply{text: listMarks(history)}, nil
	}
	r, err := parseRewind(history, strings.Fields(argument))
	if err != nil {
		return said, err
	}
	var restored agent.Restored
	if r.files {
		if restored, err = s.rewindFiles(ctx, r); err != nil {
			return said, err
		}
		said.text = describeRestored(restored)
	}
	if !r.conversation && restored.Done != nil {
		return said, s.agent.Tell(remark("The user has put these files back to an earlier state", restored.Done))
	} else if !r.conversation {
		return said, nil
	}
	if err := s.agent.RewindConversation(r.kept); err != nil {
		return said, err
	}
	s.send(planOf(s.agent.History().Plan))
	s.sendUsage()
	said.meta.Rewound = &history.Marks[r.kept].Text
	said.text = fmt.Sprintf("The conversation is back to before message %d.\n%s", r.kept+1, said.text)
	if !r.files && r.span < len(history.Spans) || restored.Kept != nil {
		err = s.agent.Tell("The user has taken back the conversation from here on. Files may still have changes that were made in it.")
	}
	return said, err
}

func (s *session) rewindFiles(ctx context.Context, r rewinding) (agent.Restored, error) {
	changes, err := s.agent.Changes(ctx, r.span)
	if err != nil {
		return agent.Restored{}, diag.Hint(fmt.Errorf("the files cannot be rewound: %w", err), "/rewind N conversation leaves them as they are")
	}
	var overwrite []string
	for _, d := range doubtsAbout(changes, s.agent.Guarded(changes)) {
		paths, err := s.settleDoubt(ctx, d, r.edits)
		if errors.Is(err, errDeclined) {
			err = diag.Hint(fmt.Errorf("nothing was rewound, as you may want to keep %s", text.Some(d.paths, 5)), "add keep or overwrite to the command")
		}
		if err != nil {
			return agent.Restored{}, err
		}
		overwrite = append(overwrite, paths...)
	}
	return s.agent.RestoreFiles(ctx, r.span, overwrite)
}

// A doubt is a reason not to put some files back unasked.
type doubt struct {
	which string // follows "Rewind 2 files"
	why   string
	paths []string
}

func doubtsAbout(changes []checkpoint.Change, guardedPaths []string) []doubt {
	guarded := doubt{which: "that the sandbox protects", why: "Programs outside the sandbox may run these:"}
	edited := doubt{which: "that you may want to keep", why: "These have changes that the session may not have made:"}
	unclaimed := doubt{which: "that changed while a command ran", why: "If you saved one of these meanwhile, your edit would go too:"}
	// An edit of the user's is likelier in a file that was there before, so those are listed first.
	var existing, created []checkpoint.Change
	for _, change := range changes {
		if change.Was.Kind == checkpoint.Absent {
			created = append(created, change)
		} else {
			existing = append(existing, change)
		}
	}
	for _, change := range slices.Concat(existing, created) {
		switch {
		case !change.Restorable():
		case slices.Contains(guardedPaths, change.Path):
			guarded.paths = append(guarded.paths, change.Path)
		case change.Edited:
			edited.paths = append(edited.paths, change.Path)
		case change.Doubtful():
			unclaimed.paths = append(unclaimed.paths, change.Path)
		}
	}
	return slices.DeleteFunc([]doubt{guarded, edited, unclaimed}, func(d doubt) bool { return d.paths == nil })
}

// settleDoubt returns the paths to put back. It asks unless there is an answer already.
func (s *session) settleDoubt(ctx context.Context, d doubt, answer string) (overwrite []string, err error) {
	if answer == "" {
		if answer, err = s.askAboutFiles(ctx, d); err != nil {
			return nil, err
		}
	}
	switch answer {
	case overwriteEdits:
		return d.paths, nil
	case askAboutEach:
		for _, path := range d.paths {
			one, err := s.settleDoubt(ctx, doubt{d.which, d.why, []string{path}}, "")
			if err != nil {
				return nil, err
			}
			overwrite = append(overwrite, one...)
		}
	}
	return overwrite, nil
}

func (s *session) askAboutFiles(ctx context.Context, d doubt) (string, error) {
	options := []acp.PermissionOption{
		{ID: keepEdits, Kind: acp.AllowOnce, Name: "Keep it as it is, and rewind the rest"},
		{ID: overwriteEdits, Kind: acp.AllowOnce, Name: "Rewind it too"},
	}
	if len(d.paths) > 1 {
		options = []acp.PermissionOption{
			{ID: keepEdits, Kind: acp.AllowOnce, Name: "Keep these as they are, and rewind the rest"},
			{ID: overwriteEdits, Kind: acp.AllowOnce, Name: "Rewind these too"},
			{ID: askAboutEach, Kind: acp.AllowOnce, Name: "Ask about each"},
		}
	}
	options = append(options, acp.PermissionOption{ID: acp.RejectOnce, Kind: acp.RejectOnce, Name: "Rewind nothing"})
	title := "Rewind " + text.Count(len(d.paths), "file") + " " + d.which
	return s.confirm(ctx, title, d.why+"\n"+strings.Join(d.paths, "\n"), options)
}

func describeRestored(restored agent.Restored) string {
	said := remark("Put back", restored.Done) + remark("Kept as they are", restored.Kept) + remark("Left alone, as checkpoints do not hold them", restored.NotHeld)
	for _, path := range slices.Sorted(maps.Keys(restored.Stuck)) {
		said += fmt.Sprintf("Could not put back %s: %v.\n", quoted(path), restored.Stuck[path])
	}
	if restored.Done != nil {
		said += "`/rewind undo` brings the files forward again.\n"
	}
	return cmp.Or(said, "No file needed to be put back.")
}

func listMarks(history loop.History) string {
	if len(history.Marks) == 0 {
		return "There is no message to go back to."
	}
	var list strings.Builder
	for i, mark := range history.Marks {
		fmt.Fprintf(&list, "%d. %s\n", i+1, quoted(text.Cut(text.Line(mark.Text), 70)))
	}
	return list.String() + "\n`/rewind N` goes back to just before one. Add `files` or `conversation` for only that."
}

func (s *server) listMessages(_ context.Context, _ *jsonrpc.Request, params acp.SessionRef) (any, error) {
	open, err := s.session(params.SessionID)
	if err != nil {
		return nil, err
	}
	var response acp.MessagesResponse
	for _, mark := range open.agent.History().Marks {
		response.Messages = append(response.Messages, infoOf(text.Cut(text.Line(mark.Text), 200), mark.Time))
	}
	return response, nil
}
