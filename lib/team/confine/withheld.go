package confine

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/environ"
	"termlings/lib/sys/sandbox"
)

// withheldVariable says which settings lost a secret, and how to grant each.
const withheldVariable = "TERMLINGS_WITHHELD"

// indexVariables override the indexes in each tool's files. Both tools go on to
// another index when one fails, so a stranger's package could pass for a private one.
var indexVariables = map[string][]string{
	"pip": {"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"},
	"uv":  {"UV_DEFAULT_INDEX", "UV_INDEX"},
}

// failingSafe returns env with what makes up for the settings that are withheld.
func (u user) failingSafe(env environ.Env, o sandbox.Options, h home, homeDir string) environ.Env {
	given := o.Given.Plus(Given(u.env))
	isGranted := func(key string) bool { return environ.Matches(o.Keep, key) || given.Get(key) != "" }
	var grants []string
	lost := maps.Clone(h.installed.lostIndexes)
	for _, name := range slices.Sorted(maps.Keys(h.settings)) {
		if file := h.settings[name]; file.altered && !file.granted {
			grants = append(grants, "read "+file.origin)
			maps.Copy(lost, file.lostIndexes)
		}
		if strings.HasPrefix(name, systemCopies+"/") {
			env = env.With("XDG_CONFIG_DIRS", filepath.Join(homeDir, systemCopies))
		}
	}
	if h.links[mavenConf+"/logging"] != "" {
		env = env.With("MAVEN_OPTS", env.Get("MAVEN_OPTS")+" -Dmaven.conf="+filepath.Join(homeDir, mavenConf))
	}
	for _, path := range h.installed.origins {
		grants = append(grants, "read "+path)
		if filepath.Base(path) == "gitconfig" { // git fails on one that it cannot read
			env = env.With("GIT_CONFIG_NOSYSTEM", "1")
		}
	}
	for _, entry := range u.env.Only(strings.Fields(toolVariables)) {
		key, value, _ := strings.Cut(entry, "=")
		if env.Get(key) == value || env.Get(key) == "" || isGranted(key) || namesProxy(key) && !o.HasHostNetwork() { // our proxy uses that for it
			continue
		}
		grants = append(grants, "keep "+key)
		if tool, _, _ := strings.Cut(strings.ToLower(key), "_"); indexVariables[tool] != nil && firstAltered(value) != "" {
			lost[tool] = firstAltered(value)
		}
	}
	for tool, index := range lost {
		for _, key := range indexVariables[tool] {
			if !isGranted(key) {
				env = env.With(key, index)
			}
		}
	}
	if len(grants) == 0 {
		return env
	}
	return env.With(withheldVariable, "These settings may hold a secret, which the sandbox withholds. Grant one with 'termlings allow', or as a flag of sandbox-exec: "+
		strings.Join(distinct(grants), "; "))
}
