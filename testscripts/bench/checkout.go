package main

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"termlings/testscripts/scratch"
)

const repositoryFiles = 10_000

// makeRepository commits files of about 4 KB, a hundred to a directory.
func (b *bench) makeRepository() {
	for i := range repositoryFiles {
		b.Write(fmt.Sprintf("src/%d/%d.txt", i/100, i), strings.Repeat(fmt.Sprintln(i, remark), 70))
	}
	b.shell(`git config --global user.name Operator
git config --global user.email operator@example.invalid
git config --global gc.auto 0
git init -qb main
git add -A
git commit -qm first
git gc -q`)
}

func (b *bench) shell(script string) string { return b.Run("sh", "-ec", script) }

func (b *bench) checkout() {
	b.makeRepository()
	hired := 0
	slug := func() string { return fmt.Sprint("a", hired) }
	start := func() time.Duration {
		defer b.Run("termlings", "stop", "--all")
		return timed(func() { b.spawn(slug(), "puppet") })
	}
	first := func() time.Duration {
		hired++
		b.Hire(slug())
		syscall.Sync() // or each trial would pay for the writes of the one before
		return start()
	}
	rewritten := 0
	later := func() time.Duration {
		trees := scratch.Must(filepath.Glob(b.Home + "/.local/state/termlings/checkouts/*/agents/" + slug()))
		began := time.Now()
		took := start()
		rewritten += changedSince(began, trees[0]+"/src")
		return took
	}
	worktree := func() time.Duration {
		syscall.Sync()
		return running(b.Project, "git", "worktree", "add", "-q", "../worktree-"+slug())()
	}
	m := medians(7, first, later, worktree)
	b.judge("first start, 10,000 files", ratio{took: m[0], baseline: m[2], of: "git worktree add", most: 1.3})
	detail := fmt.Sprintf("in %s, %.2fx git worktree add", millis(m[1]), float64(m[1])/float64(m[2]))
	b.report("files that a later start writes", fmt.Sprint(rewritten), detail, "0", rewritten == 0)
}

// changedSince counts the files below dir that were written after a moment.
func changedSince(moment time.Time, dir string) (changed int) {
	seen := 0
	scratch.Check(filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		seen++
		if scratch.Must(entry.Info()).ModTime().After(moment) {
			changed++
		}
		return nil
	}))
	expect(seen == repositoryFiles, "every file in the checkout")
	return changed
}

// land times one commit's way to a branch that has moved since, until the
// operator's files and the author's both have all of it.
func (b *bench) land() {
	b.makeRepository()
	b.Run("termlings", "spawn", "--agent", "developer", "--", "true")
	b.Run("git", "clone", "-q", "--shared", ".", "../clone")
	const (
		runs          = 15
		operatorsWork = "echo more >>src/0/0.txt; git commit -qm operator src/0/0.txt"
		authorsWork   = "echo more >>src/1/100.txt; git commit -qm author src/1/100.txt\n"
	)
	inCheckout := func(script string) string {
		return b.Run("termlings", "checkout", "shell", "developer", "--", "sh", "-ec", script)
	}
	ours := func() time.Duration {
		inCheckout("git pull -q")
		b.shell(operatorsWork)
		return nanoseconds(inCheckout(authorsWork + stopwatch("termlings land")))
	}
	plain := func() time.Duration {
		b.shell("git -C ../clone pull -q")
		b.shell(operatorsWork)
		return nanoseconds(b.shell("cd ../clone; " + authorsWork + stopwatch(
			"git fetch -q; git rebase -q origin/main; cd ../project; git fetch -q ../clone main; git merge -q --ff-only FETCH_HEAD")))
	}
	m := medians(runs, ours, plain)
	expect(strings.Count(b.Run("git", "log", "--format=%s"), "author") == 2*runs, "every commit to land")
	b.judge("a landing with no check, 10,000 files", ratio{took: m[0], baseline: m[1], of: "plain git", most: 3})
}

// stopwatch returns a script that prints only how many nanoseconds another takes.
func stopwatch(script string) string {
	return "began=$(date +%s%N); { " + script + "; } >/dev/null; echo $(($(date +%s%N) - began))"
}

func nanoseconds(printed string) time.Duration {
	return time.Duration(scratch.Must(strconv.Atoi(strings.TrimSpace(printed))))
}
