package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/libexec"
)

// A page is the name of a manual page's file, such as termlings-soul.5.
type page string

func commandPage(command string) page {
	if command == "termlings" {
		return "termlings.1"
	}
	return page("termlings-" + command + ".1")
}

func (p page) split() (name, section string) {
	name, section, _ = strings.Cut(string(p), ".")
	return name, section
}

// find returns the page's file, or "". This installation's own comes first,
// since another version may be on the manual's path.
func (p page) find(mayRunMan bool) string {
	name, section := p.split()
	own := filepath.Join(libexec.Dir(), "..", "..", "share", "man")
	for _, root := range append([]string{own}, filepath.SplitList(os.Getenv("MANPATH"))...) {
		for _, packed := range []string{"", ".gz", ".bz2", ".xz", ".zst"} {
			if path := filepath.Join(root, "man"+section, string(p)+packed); filepath.IsAbs(path) && disk.Exists(path) {
				return path
			}
		}
	}
	if mayRunMan {
		out, _, _ := disk.Document.Run(exec.Command("man", "-w", section, name))
		if path, _, _ := strings.Cut(string(out), "\n"); filepath.IsAbs(path) && disk.Exists(path) {
			return path
		}
	}
	return ""
}

// open replaces this process with man, and returns if either is missing. A path
// is the one way to name a file that man-db, mandoc and macOS share.
func (p page) open() {
	if man, err := exec.LookPath("man"); err == nil {
		if path := p.find(true); path != "" {
			syscall.Exec(man, []string{"man", path}, os.Environ())
		}
	}
}

// render returns a page's file as plain text, or "" if man cannot do that.
func render(path string) string {
	man := exec.Command("man", path)
	man.Env = append(os.Environ(), "MANPAGER=cat", "PAGER=cat", "MANWIDTH=80", "GROFF_NO_SGR=1")
	out, _, err := disk.Document.Run(man)
	if err != nil {
		return ""
	}
	var plain []rune
	for _, r := range string(out) {
		if r != '\b' {
			plain = append(plain, r)
		} else if len(plain) > 0 { // bold and underline are struck over
			plain = plain[:len(plain)-1]
		}
	}
	return string(plain)
}
