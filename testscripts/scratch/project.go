// Package scratch gives the benchmark and the fault tests a project with a
// workspace and a home of its own. What goes wrong in it is a panic.
package scratch

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"termlings/testscripts/modelserver"
)

// A Project has the default team.
type Project struct {
	Root, Dir, Home string
	Env, Path       []string

	model *httptest.Server
}

// New makes a project. Its PATH starts with the folders given.
func New(path ...string) *Project {
	root := Must(filepath.EvalSymlinks(Must(os.MkdirTemp("", "termlings-scratch-"))))
	p := &Project{Root: root, Dir: filepath.Join(root, "project"), Home: filepath.Join(root, "home")}
	p.Path = slices.Concat(path, filepath.SplitList(os.Getenv("PATH")))
	p.Env = []string{"HOME=" + p.Home, "PATH=" + strings.Join(p.Path, ":"), "TERM=xterm-256color", "TZ=UTC", "LANG=C.UTF-8", "TERMLINGS_TRUST=1"}
	Check(os.Mkdir(p.Dir, 0o777))
	Check(os.Mkdir(p.Home, 0o777))
	p.Run("termlings", "init", "--yes")
	return p
}

// Close stops the agents and removes everything.
func (p *Project) Close() {
	p.Command("termlings", "stop", "--all").Run()
	p.Command("termlings", "scheduler", "stop").Run()
	if p.model != nil {
		p.model.Close()
	}
	os.RemoveAll(p.Root)
}

// ServeModel makes a stand-in that answers at once the default model.
func (p *Project) ServeModel() {
	p.model = httptest.NewServer(&modelserver.Server{})
	p.Env = append(p.Env, "OPENAI_BASE_URL="+p.model.URL+"/v1")
	p.Write("../home/.config/termlings/config.json", `{"version": 1, "defaultModel": "openai-compatible/any"}`)
}

// Find returns the path of a program on the project's PATH.
func (p *Project) Find(program string) string {
	for _, dir := range p.Path {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return path
		}
	}
	return Must(exec.LookPath(program))
}

// Command prepares a command in the project.
func (p *Project) Command(argv ...string) *exec.Cmd {
	cmd := exec.Command(p.Find(argv[0]), argv[1:]...)
	cmd.Dir, cmd.Env = p.Dir, p.Env
	return cmd
}

// Run returns the output of a command that must succeed.
func (p *Project) Run(argv ...string) string {
	var complaint bytes.Buffer
	cmd := p.Command(argv...)
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		log.Panicf("%q: %v\n%s", argv, err, &complaint)
	}
	return string(out)
}

// Write makes a file, and the folders above it.
func (p *Project) Write(name, content string) {
	p.Fill(name, func(w io.Writer) { io.WriteString(w, content) })
}

// Fill is Write for content that is made piece by piece.
func (p *Project) Fill(name string, fill func(io.Writer)) {
	var content bytes.Buffer
	fill(&content)
	path := filepath.Join(p.Dir, name)
	Check(os.MkdirAll(filepath.Dir(path), 0o777))
	Check(os.WriteFile(path, content.Bytes(), 0o666))
}

// Hire adds an agent.
func (p *Project) Hire(slug string) { p.Write(".termlings/agents/"+slug+"/SOUL.md", "---\n---\n") }

// Await returns once done does, and panics if that takes a minute.
func Await(what string, done func() bool) {
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			panic(fmt.Sprintf("waited a minute in vain for %s", what))
		}
	}
}

// Check panics on an error.
func Check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// Must is Check for a call that also has a result.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}
