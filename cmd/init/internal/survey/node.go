package survey

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/gitdir"
)

// A manifest is package.json.
type manifest struct {
	PackageManager string `json:"packageManager"`
	Scripts        struct {
		Test string `json:"test"`
	} `json:"scripts"`
	Dependencies    map[string]any `json:"dependencies"`
	DevDependencies map[string]any `json:"devDependencies"`
	Workspaces      any            `json:"workspaces"`
}

// A packageManager installs exactly what its lock file says with frozen. Without
// a lock file it uses loose, which leaves none behind if it can.
type packageManager struct {
	name   string
	locks  []string
	frozen string
	loose  string
	test   string
}

// The last is the default, and its lock file the likeliest to be a stray one.
var packageManagers = []packageManager{
	{"pnpm", []string{"pnpm-lock.yaml"}, "pnpm install --frozen-lockfile", "pnpm install", "pnpm test"},
	{"yarn", []string{"yarn.lock"}, "yarn install --frozen-lockfile", "yarn install", "yarn test"},
	{"bun", []string{"bun.lock", "bun.lockb"}, "bun install --frozen-lockfile", "bun install", "bun run test"},
	{"npm", []string{"package-lock.json", "npm-shrinkwrap.json"}, "npm ci", "npm install --no-package-lock", "npm test"},
}

var (
	// testsNothing matches a script that only prints and exits, as that of npm init does.
	testsNothing = regexp.MustCompile(`^(\s*(echo\b("[^"]*"|'[^']*'|[^&;|"'])*|exit( \d+)?|true|false|:)?\s*(&&|;|\|\||$))*$`)
	neverEnds    = regexp.MustCompile(`--watch(All)?(=true)?(\s|$)|\bvitest (watch|dev)\b|\bcypress open\b|^ng test$`)
	// watchesOutsideCI matches the runners that wait for changes unless CI is set.
	watchesOutsideCI = regexp.MustCompile(`\b(react-scripts|craco|react-app-rewired) test\b`)
)

func (p Project) node() (found Commands) {
	if !p.has("package.json") {
		return found
	}
	own, err := p.manifest()
	if err != nil {
		diag.Warnf("proposing nothing from %v", err)
		return found
	}
	root := p.nodeRoot()
	rootManifest, _ := root.manifest()
	manager := root.packageManager(rootManifest)
	switch {
	case root.has(manager.locks...):
		found.Setup = manager.frozen
	case len(own.Dependencies)+len(own.DevDependencies) > 0 || own.Workspaces != nil:
		found.Setup = manager.loose
	}
	switch script := own.Scripts.Test; {
	case testsNothing.MatchString(script), neverEnds.MatchString(script):
	case watchesOutsideCI.MatchString(script):
		found.Check = "CI=true " + manager.test
	default:
		found.Check = manager.test
	}
	return found
}

func (p Project) manifest() (m manifest, err error) {
	_, err = disk.Settings.ReadJSON(filepath.Join(p.dir, "package.json"), &m)
	return m, err
}

// nodeRoot returns the top of the monorepo that p is a package of, or else p.
func (p Project) nodeRoot() Project {
	if slices.ContainsFunc(packageManagers, func(m packageManager) bool { return p.has(m.locks...) }) {
		return p
	}
	for _, dir := range gitdir.Upward(p.dir)[1:] {
		above, _ := Of(dir)
		if m, _ := above.manifest(); m.Workspaces != nil || above.has("pnpm-workspace.yaml") {
			return above
		}
	}
	return p
}

func (p Project) packageManager(m manifest) packageManager {
	name, version, _ := strings.Cut(m.PackageManager, "@")
	i := slices.IndexFunc(packageManagers, func(known packageManager) bool { return known.name == name })
	if i < 0 {
		i = slices.IndexFunc(packageManagers, func(known packageManager) bool { return p.has(known.locks...) })
	}
	if i < 0 {
		i = len(packageManagers) - 1
	}
	manager := packageManagers[i]
	afterYarn1 := p.has(".yarnrc.yml") || version != "" && !strings.HasPrefix(version, "1.")
	if manager.name == "yarn" && afterYarn1 {
		manager.frozen = "yarn install --immutable"
	}
	return manager
}
