package proc

import (
	"io"
	"os"
	"testing"
	"time"
)

func TestSlowReaderGetsTheLastWords(t *testing.T) {
	s, err := StartService(Spec{Argv: []string{"sh", "-c", "echo last words"}, Env: os.Environ()})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close(0)
	s.process.Wait()
	time.Sleep(drain + drain/4)
	if got, _ := io.ReadAll(s); string(got) != "last words\n" {
		t.Errorf("read %q", got)
	}
}
