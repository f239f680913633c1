package main

import (
	"fmt"
	"path/filepath"
	"time"

	"termlings/testscripts/scratch"
)

// checkpoint times a whole headless turn that edits one file, in a large repository
// and in one with only that file. Such a turn takes two checkpoints, and the first
// must also load the last run's from disk.
func (b *bench) checkpoint() {
	b.ServeModel()
	b.makeRepository()
	b.shell("git init -q ../small; printf '%s\\n' '*.o' '*.log' /build/ node_modules/ .env | tee .gitignore >../small/.gitignore")
	edits := 0
	turnIn := func(dir string) trial {
		return func() time.Duration {
			edits++
			request := fmt.Sprintf(`CALL write {"path":"edited","content":"%d"}`, edits)
			cmd := b.Command("termlings", "console", "-permission-mode", "full_control", "-policy-providers", "none", "-session", "s", "-p", request)
			cmd.Dir = filepath.Join(cmd.Dir, dir)
			defer b.shell("cd " + dir + "; termlings console -session s -p '/rewind last' 2>&1 | grep -q 'Put back: .edited'")
			return timed(func() { scratch.Check(cmd.Run()) })
		}
	}
	large, small := turnIn("."), turnIn("../small")
	first := large() - small()
	b.shell("git status") // or it would read the files that were too new for its index
	m := medians(31, large, small, running(b.Project, "git", "status", "--porcelain"))
	b.judge("a checkpoint, 10,000 files", ratio{took: (m[0] - m[1]) / 2, baseline: m[2], of: "git status", most: 2})
	fmt.Printf("%-44s %10s  copies every file\n", "  the first in a folder", millis(first))
}
