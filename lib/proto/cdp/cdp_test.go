package cdp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"termlings/lib/sys/diag"
)

// scripted returns a browser that answers each method with the messages given
// for it, in which ID stands for the call's id. "END" ends it.
func scripted(t *testing.T, script map[string][]string) *Browser {
	requests, ours, _ := os.Pipe()
	answers, theirs, _ := os.Pipe()
	t.Cleanup(func() { ours.Close() })
	go func() {
		defer theirs.Close()
		scanner := bufio.NewScanner(requests)
		scanner.Split(splitAtNUL)
		for scanner.Scan() {
			var m message
			json.Unmarshal(scanner.Bytes(), &m)
			for _, line := range script[m.Method] {
				if line == "END" {
					return
				}
				fmt.Fprint(theirs, strings.ReplaceAll(line, "ID", fmt.Sprint(m.ID)), "\x00")
			}
		}
	}()
	return connect(struct {
		io.Reader
		io.Writer
	}{answers, ours})
}

func TestEventsComeBeforeTheAnswerThatFollows(t *testing.T) {
	b := scripted(t, map[string][]string{"Go": {
		`{"sessionId":"other","method":"Went","params":{"far":1}}`, `{"sessionId":"s","method":"Went","params":{"far":2}}`, `{"id":ID,"result":{"far":3}}`,
	}})
	heard := 0
	b.Listen(func(Event) { heard++ })
	var result struct{ Far int }
	if err := b.Call(t.Context(), "Go", nil, &result); err != nil || heard != 2 || result.Far != 3 {
		t.Fatal(err, heard, result)
	}
}

func TestNoCallHangs(t *testing.T) {
	for wanted, lines := range map[error][]string{
		ErrCrashed:               {`{"sessionId":"s","method":"Inspector.targetCrashed"}`},
		ErrClosed:                {`{"method":"Target.detachedFromTarget","params":{"sessionId":"s"}}`},
		ErrEnded:                 {"END"},
		context.DeadlineExceeded: {`{"sessionId":"other","method":"Inspector.targetCrashed"}`, "not JSON"},
	} {
		page := scripted(t, map[string][]string{"Go": lines}).SessionOf("s")
		limit := time.Minute
		if wanted == context.DeadlineExceeded {
			limit = 20 * time.Millisecond
		}
		ctx, cancel := context.WithTimeout(t.Context(), limit)
		if err := page.Call(ctx, "Go", nil, nil); !errors.Is(err, wanted) {
			t.Errorf("got %v, wanted %v", err, wanted)
		}
		cancel()
	}
}

func TestRefusalsAndExceptions(t *testing.T) {
	b := scripted(t, map[string][]string{
		"Go":               {`{"id":ID,"error":{"code":-32000,"message":"no"}}`},
		"Runtime.evaluate": {`{"id":ID,"result":{"result":{},"exceptionDetails":{"text":"Uncaught","exception":{"description":"Error: bad"}}}}`},
	})
	var refusal *Error
	if err := b.Call(t.Context(), "Go", nil, nil); !errors.As(err, &refusal) || err.Error() != "Go: no" {
		t.Error(err)
	}
	if err := b.Evaluate(t.Context(), "x", nil); err == nil || err.Error() != "Error: bad" {
		t.Error(err)
	}
}

func TestOnlyRootOrARequestDropsTheSandbox(t *testing.T) {
	t.Setenv(sandboxVariable, "")
	if sandboxed(0) || !sandboxed(1000) || slices.Contains(Options{}.arguments(true), "--no-sandbox") {
		t.Error("wrong by default")
	}
	t.Setenv(sandboxVariable, "off")
	if sandboxed(1000) {
		t.Error("the request is ignored")
	}
}

func TestFind(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("PATH", folder)
	t.Setenv(programVariable, "")
	if path, err := Find(""); !strings.Contains(path, ".app/") && !strings.Contains(diag.HintOf(err), "install") {
		t.Error(path, err)
	}
	for _, name := range []string{"configured", "chosen"} {
		os.WriteFile(filepath.Join(folder, name), nil, 0o755)
	}
	for variable, wanted := range map[string]string{"": "configured", "chosen": "chosen", "missing": "."} {
		t.Setenv(programVariable, variable)
		if path, err := Find("configured"); filepath.Base(path) != wanted || (err != nil) != (wanted == ".") {
			t.Error(variable, path, err)
		}
	}
}
