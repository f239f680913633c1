package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A caller makes random calls on a few names, so that most meet something.
type caller struct {
	*rand.Rand
	// held are open files and directories, which may have been moved or removed since.
	held   []int
	except []string
}

// randomCalls prints each call with its result, and then the files that they have left.
func randomCalls(seed string, except []string) {
	runtime.LockOSThread() // the guard remembers what it has refused a thread
	number, err := strconv.ParseUint(seed, 10, 64)
	check(err)
	c := &caller{Rand: rand.New(rand.NewPCG(number, 0)), except: except}
	top, err := os.Getwd()
	check(err)
	for round := range 20 {
		// So far down, ".." stays in the round's own directory.
		dir := filepath.Join(top, strconv.Itoa(round), "a", "b", "c", "d")
		unix.Umask(0o022)
		check(os.MkdirAll(dir, 0o777))
		check(os.Chdir(dir))
		for range 150 {
			c.call()
		}
		for _, fd := range c.held {
			unix.Close(fd)
		}
		c.held = nil
	}
	check(os.Chdir(top))
	filepath.Walk(".", func(path string, info fs.FileInfo, _ error) error {
		if info != nil {
			target, _ := os.Readlink(path)
			fmt.Println(path, info.Mode(), target, info.Mode().IsRegular() && info.Size() > 0)
			if info.IsDir() {
				os.Chmod(path, 0o700)
			}
		}
		return nil
	})
}

func pick[T any](c *caller, among ...T) T { return among[c.IntN(len(among))] }

func (c *caller) path() string {
	name := func() string { return pick(c, "a", "b", "c", "d") }
	switch c.IntN(16) {
	case 0, 1, 2:
		return name() + "/" + name()
	case 3:
		return name() + pick(c, "/", "/.", "/..", "//")
	case 4:
		return pick(c, "./", "../", name()+"/../") + name()
	case 5:
		return "/proc/self/cwd/" + name()
	case 6:
		return pick(c, "/proc/self/fd/", "/dev/fd/") + strconv.Itoa(c.descriptor()) + pick(c, "", "", "/"+name())
	case 7:
		return pick(c, "", ".", "/usr/missing", "/missing/a", strings.Repeat("long", 70))
	}
	return name()
}

func (c *caller) descriptor() int {
	if len(c.held) == 0 {
		return 999
	}
	return pick(c, c.held...)
}

func (c *caller) dir() int {
	return pick(c, unix.AT_FDCWD, unix.AT_FDCWD, unix.AT_FDCWD, c.descriptor())
}

func (c *caller) call() {
	at, path := c.dir(), c.path()
	toAt, to := c.dir(), c.path()
	mode := pick[uint32](c, 0o777, 0o777, 0o777, 0o755, 0o666, 0o700, 0o500)
	var flags int
	var err error
	name := pick(c, "open", "open", "open", "device", "mkdir", "mkdir", "rename", "link", "symlink", "unlink", "mkfifo", "chmod", "fchmod", "truncate", "umask")
	if slices.Contains(c.except, name) {
		return
	}
	switch name {
	case "open", "device":
		if name == "device" {
			path = pick(c, "/dev/null", "/dev/full", "/dev/null/", "/dev/tty", "/usr")
		}
		flags = pick(c, unix.O_RDONLY, unix.O_WRONLY, unix.O_RDWR) | pick(c, 0, unix.O_CREAT, unix.O_CREAT, unix.O_CREAT|unix.O_EXCL) |
			pick(c, 0, 0, 0, unix.O_TRUNC, unix.O_APPEND, unix.O_NOFOLLOW, unix.O_DIRECTORY, unix.O_TMPFILE, unix.O_CLOEXEC)
		err = c.open(at, path, flags, mode)
	case "mkdir":
		err = unix.Mkdirat(at, path, mode)
	case "rename":
		flags = pick(c, 0, 0, unix.RENAME_NOREPLACE, unix.RENAME_EXCHANGE)
		err = unix.Renameat2(at, path, toAt, to, uint(flags))
	case "link":
		flags = pick(c, 0, unix.AT_SYMLINK_FOLLOW)
		err = unix.Linkat(at, path, toAt, to, flags)
	case "symlink":
		err = unix.Symlinkat(to, at, path)
	case "unlink":
		flags = pick(c, 0, 0, unix.AT_REMOVEDIR)
		err = unix.Unlinkat(at, path, flags)
	case "mkfifo":
		err = unix.Mkfifoat(at, path, mode)
	case "chmod":
		flags = pick(c, 0, 0, unix.AT_SYMLINK_NOFOLLOW)
		err = unix.Fchmodat(at, path, mode, flags)
	case "fchmod":
		at = c.descriptor()
		err = unix.Fchmod(at, mode)
	case "truncate":
		err = unix.Truncate(path, pick[int64](c, 0, 0, 5, -1))
	case "umask":
		unix.Umask(pick(c, 0, 0o002, 0o022, 0o077))
	}
	fmt.Printf("%s %d %.20q %d %.20q %#x %#o: %v\n", name, at, path, toAt, to, flags, mode, err)
}

func (c *caller) open(at int, path string, flags int, mode uint32) error {
	var info unix.Stat_t
	if unix.Fstatat(at, path, &info, 0) == nil && info.Mode&unix.S_IFMT == unix.S_IFIFO {
		flags |= unix.O_NONBLOCK
	}
	fd, err := unix.Openat(at, path, flags, mode)
	if err != nil {
		return err
	}
	unix.Fstat(fd, &info)
	status, _ := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
	closes, _ := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
	fmt.Printf("opened %d %#o %#x %d\n", fd, info.Mode, status, closes)
	if info.Mode&unix.S_IFMT == unix.S_IFCHR {
		return unix.Close(fd)
	}
	if info.Mode&unix.S_IFMT == unix.S_IFREG {
		unix.Write(fd, []byte("written"))
	}
	c.held = append(c.held, fd)
	return nil
}
