package runtimes

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAConversationResumesOnlyOnItsOwnMachine(t *testing.T) {
	const id = "0b6f3f0e-5a0c-4f55-9d0a-3a8f1c2d4e5f"
	l := Launch{Home: t.TempDir(), Dir: "/here/ada", DirThere: "/there/ada"}
	named := filepath.Join(l.Home, sessionPrefix(l)+"1")
	err := errors.Join(os.Mkdir(filepath.Join(l.Home, "sessions"), 0o700), os.WriteFile(named, []byte(id), 0o600),
		os.WriteFile(filepath.Join(l.Home, "sessions", "1_"+id+".jsonl"), []byte(`{"cwd": "/there/ada"}`+"\n"), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	for moves, want := range map[bool]error{false: nil, true: errMoved} {
		l.Moves = moves
		_, ofPi := locatePiSession(l, nil, id, 0)
		_, ofHosted := locateHostedSession(l, nil, named, 0)
		if ofPi != want || ofHosted != want {
			t.Errorf("moves %v: pi: %v; an ACP agent: %v", moves, ofPi, ofHosted)
		}
	}
}
