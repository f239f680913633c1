package faults

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"termlings/lib/sys/disk"
	"termlings/testscripts/scratch"
)

// processes returns the command lines of the project's processes, by their ids.
func (t *trial) processes() map[int]string {
	found := map[int]string{}
	for _, entry := range scratch.Must(os.ReadDir("/proc")) {
		var pid int
		if _, err := fmt.Sscan(entry.Name(), &pid); err != nil {
			continue
		}
		env, _ := os.ReadFile("/proc/" + entry.Name() + "/environ")
		if bytes.Contains(env, []byte("HOME="+t.Home+"\x00")) {
			argv, _ := os.ReadFile("/proc/" + entry.Name() + "/cmdline")
			found[pid] = strings.ReplaceAll(string(argv), "\x00", " ")
		}
	}
	return found
}

// find returns the project's processes whose command lines start that way.
func (t *trial) find(command string) (pids []int) {
	for pid, line := range t.processes() {
		if strings.HasPrefix(line, command) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// only is find for a command that must be running. A child that has not yet
// called exec looks like its parent, so it waits until there is just one.
func (t *trial) only(command string) int {
	var pids []int
	scratch.Await("one "+command, func() bool { pids = t.find(command); return len(pids) == 1 })
	return pids[0]
}

// kill ends what find finds.
func (t *trial) kill(command string) (found bool) {
	for _, pid := range t.find(command) {
		found = syscall.Kill(pid, syscall.SIGKILL) == nil || found
	}
	return found
}

// inspect fails if a process or lock is left, or a file does not parse.
func (t *trial) inspect() {
	for deadline := time.Now().Add(time.Minute); len(t.processes()) > 0; time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still running: %v", t.processes())
		}
	}
	t.Run("termlings", "presence") // which clears away the files of a dead session
	t.eachFile(t.checkUnlocked)
	t.eachFile(t.checkParses)
}

// Run is the project's, not the test's.
func (t *trial) Run(argv ...string) string { return t.Project.Run(argv...) }

func (t *trial) eachFile(check func(path string)) {
	scratch.Check(filepath.WalkDir(t.Root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			check(path)
		}
		return err
	}))
}

// checkUnlocked takes each lock as the next writer would. A process that is
// ending has no environment left to find it by, but may still hold its locks.
func (t *trial) checkUnlocked(path string) {
	scratch.Await("the owner of "+path+" to end", func() bool { _, held := disk.Owner(path); return !held })
	if name, isLock := strings.CutSuffix(filepath.Base(path), ".lock"); isLock && name[0] == '.' {
		scratch.Await("the lock "+path, func() bool {
			lock, err := disk.TryLock(filepath.Join(filepath.Dir(path), name[1:]))
			if err == nil {
				lock.Release()
			}
			return err == nil
		})
	}
}

func (t *trial) checkParses(path string) {
	switch filepath.Ext(path) {
	case ".damaged":
		t.Errorf("%s was set aside", path)
	case ".json":
		if !json.Valid(scratch.Must(os.ReadFile(path))) {
			t.Errorf("%s does not parse", path)
		}
	case ".jsonl":
		for line := range bytes.Lines(scratch.Must(os.ReadFile(path))) {
			if !json.Valid(line) {
				t.Errorf("%s has the line %.80q", path, line)
			}
		}
	}
}

func (t *trial) checkHolds(what, content string, tokens []string) {
	for _, token := range tokens {
		if !strings.Contains(content, token) {
			t.Errorf("%s lacks %s, which was acknowledged", what, token)
		}
	}
}
