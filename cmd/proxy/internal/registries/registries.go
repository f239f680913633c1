// Package registries learns where a project's package managers download from. It
// asks the tools, and then their registries, so it holds no list of hosts.
package registries

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/hosts"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/workspace"
)

// A tool is one package manager.
type tool struct {
	program string
	// markers are patterns for the files that show a project to use it.
	markers string
	// ask is a shell script that prints the addresses of its registries. It runs with no network.
	ask string
	// probe, below a registry's address, is something whose answer tells where its files are.
	probe string
	// files finds their addresses in that answer. A redirect counts too.
	files string
}

const (
	nodeMarkers   = "package.json"
	pythonMarkers = "pyproject.toml setup.cfg requirements*.txt Pipfile pyvenv.cfg *.py"
	pythonFiles   = `href="([^"]+\.(?:whl|tar\.gz))`
)

func tools() []tool {
	return []tool{
		{"npm", nodeMarkers, "npm config get registry", "", ""},
		{"pnpm", "pnpm-*.yaml", "pnpm config get registry", "", ""},
		{"yarn", "yarn.lock .yarnrc*", "yarn config get registry; yarn config get npmRegistryServer", "", ""},
		// Go's registry sends the large modules, such as a toolchain, from elsewhere.
		{"go", "go.mod go.work", `go env GOPROXY; go env GOSUMDB | sed -n '/^off$/d; s|+[^ ]*||; s|^|https://|p'`,
			"golang.org/toolchain/@v/v0.0.1-go1.21.0.linux-amd64.zip", ""},
		{"pip3", pythonMarkers, `COLUMNS=999 pip3 download --help | grep -A1 -e ' --index-url <'; pip3 config list | grep index-url`, "pip/", pythonFiles},
		{"uv", pythonMarkers, `uv pip install --help | grep 'by default: <'`, "pip/", pythonFiles},
		// These two tell only by failing.
		{"cargo", "Cargo.toml", `CARGO_NET_RETRY=0 cargo search x 2>&1 | sed -n 's|/config\.json.*||p'`, "config.json", `"dl"\s*:\s*"([^"]+)`},
		{"mvn", "pom.xml", `mvn -B -q x:x:1:x 2>&1 | sed -n 's|.*from/to||p'`, "", ""},
		{"gem", "Gemfile *.gemspec", "gem sources", "", ""},
	}
}

// A Finder serves one sandbox. Any goroutine may use it.
type Finder struct {
	// Dir is the work tree, and Backend the type of sandbox in which to ask the tools.
	Dir, Backend string
	// Settings stand for the user's, so that nothing is remembered past a change of them.
	Settings string
	// Client does not follow redirects.
	Client *http.Client

	mu      sync.Mutex
	answers map[string]*answer
}

// An answer is what is known of one tool.
type answer struct {
	Registries []string `json:"registries"`
	// Files are where each registry that has been probed keeps them.
	Files map[string]hosts.List `json:"files"`

	tool     tool
	path     string
	probedAt time.Time
}

// rememberFor is how long an answer is kept on disk.
const rememberFor = 24 * time.Hour

// Needs returns the package manager of the project's that needs the address, or "".
// Used reports whether the sandbox has called a registry: no other is probed.
func (f *Finder) Needs(address hosts.Address, used func(hosts.Address) bool) (program string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.askTools()
	for _, a := range f.answers {
		if slices.Contains(hosts.InText(strings.Join(a.Registries, " ")), address) {
			return a.tool.program
		}
	}
	for _, a := range f.answers {
		f.probe(a, used)
		for _, files := range a.Files {
			if files.Allows(address) {
				return a.tool.program
			}
		}
	}
	return ""
}

// askTools asks those that the project has come to use.
func (f *Finder) askTools() {
	if f.answers == nil {
		f.answers = map[string]*answer{}
	}
	names := fileNames(f.Dir)
	var asking sync.WaitGroup
	for _, t := range tools() {
		if f.answers[t.program] != nil || !t.isUsedIn(names) {
			continue
		}
		program, err := exec.LookPath(t.program)
		if err != nil {
			continue
		}
		name := fmt.Sprintf("%s-%.8x.json", t.program, sha256.Sum256([]byte(program+"\x00"+f.Settings)))
		a := &answer{tool: t, path: filepath.Join(xdg.Cache(), "registries", name), Files: map[string]hosts.List{}}
		f.answers[t.program] = a
		if info, err := os.Stat(a.path); err == nil && time.Since(info.ModTime()) < rememberFor {
			disk.ReadJSON(a.path, a)
		}
		if len(a.Registries) == 0 {
			asking.Go(func() { f.ask(a) })
		}
	}
	asking.Wait()
}

// fileNames returns those in the upper levels of a tree, where a project's parts begin.
func fileNames(tree string) map[string]bool {
	const levels, mostFolders = 4, 2000
	names := map[string]bool{}
	folders := []string{tree}
	for i := 0; i < len(folders); i++ {
		entries, _ := os.ReadDir(folders[i])
		isLast := strings.Count(folders[i][len(tree):], "/") == levels-1
		for _, entry := range entries {
			if !entry.IsDir() {
				names[entry.Name()] = true
			} else if !isLast && len(folders) < mostFolders && !slices.Contains([]string{".git", "node_modules", "vendor", workspace.Name}, entry.Name()) {
				folders = append(folders, filepath.Join(folders[i], entry.Name()))
			}
		}
	}
	return names
}

func (t tool) isUsedIn(names map[string]bool) bool {
	for pattern := range strings.FieldsSeq(t.markers) {
		for name := range names {
			if matches, _ := filepath.Match(pattern, name); matches {
				return true
			}
		}
	}
	return false
}

var webAddress = regexp.MustCompile(`https?://[^\s"'<>()|,` + "`" + `]+`)

// ask runs the tool in a sandbox with an empty tree and a new home directory. So it has
// the user's settings, and nothing that confined code has written.
func (f *Finder) ask(a *answer) {
	temp, remove, err := sandbox.MakeTemp()
	if err != nil {
		return
	}
	defer remove()
	options := sandbox.Options{Type: f.Backend, Dir: filepath.Join(temp, "tree"), Home: filepath.Join(temp, "home")}
	options.NoNetwork = true
	if os.Mkdir(options.Dir, 0o700) != nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	argv := append(options.Args(), "--", "/bin/sh", "-c", a.tool.ask)
	output, _ := exec.CommandContext(ctx, filepath.Join(libexec.Dir(), "sandbox-exec"), argv...).Output()
	a.Registries = webAddress.FindAllString(string(output), -1)
	disk.WriteJSON(a.path, a, disk.Disposable)
}

func (f *Finder) probe(a *answer, used func(hosts.Address) bool) {
	const mostBytes, pause = 256 << 10, 10 * time.Second
	if a.tool.probe == "" || time.Since(a.probedAt) < pause {
		return
	}
	for _, registry := range a.Registries {
		if _, probed := a.Files[registry]; probed || !slices.ContainsFunc(hosts.InText(registry), used) {
			continue
		}
		response, err := f.Client.Get(strings.TrimSuffix(registry, "/") + "/" + a.tool.probe)
		if err != nil {
			a.probedAt = time.Now()
			continue
		}
		found := hosts.InText(response.Header.Get("Location"))
		if a.tool.files != "" {
			body, _ := io.ReadAll(io.LimitReader(response.Body, mostBytes))
			for _, link := range regexp.MustCompile(a.tool.files).FindAllSubmatch(body, -1) {
				found = append(found, hosts.InText(string(link[1]))...)
			}
		}
		response.Body.Close()
		if response.StatusCode >= 500 || response.StatusCode == http.StatusTooManyRequests {
			a.probedAt = time.Now()
			continue
		}
		a.Files[registry] = hosts.ListOf(found)
		disk.WriteJSON(a.path, a, disk.Disposable)
	}
}
