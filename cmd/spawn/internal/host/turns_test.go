package host

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/team/mail"
)

// Nil would mean that it cannot be told, and the mail would then count as done.
func TestMailThatALongTurnNeverTookIsKnownToBeMissing(t *testing.T) {
	const conversation = "0b9f7c1e-0000-4000-8000-000000000001"
	home := t.TempDir()
	w := &world{host: &host{}}
	w.plan.Record.Runtime = "claude"
	w.plan.Run.Env = environ.Env{"HOME=" + home}
	w.record.Conversation = conversation
	w.record.HadTurn = true
	urgent := []mail.Item{{ID: "msg_1_now", TS: time.Now().UnixMilli()}}
	if has := w.InConversation(urgent, false); has != nil {
		t.Errorf("with no transcript it has %v", has)
	}
	prompt := fmt.Sprintf(`{"type":"user","timestamp":%q,"message":{"content":"an hour's work"}}`+"\n", time.Now().Add(-time.Hour).Format(time.RFC3339))
	if err := disk.Write(filepath.Join(home, ".claude/projects/p", conversation+".jsonl"), []byte(prompt), disk.Disposable); err != nil {
		t.Fatal(err)
	}
	if has := w.InConversation(urgent, false); has == nil || has["msg_1_now"] {
		t.Errorf("it has %#v", has)
	}
}
