package apps

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/hosts"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/text"
	"termlings/lib/team/workspace"
)

// OwnFolder, within the workspace, holds a folder for each of its own apps, and
// ManifestName is the manifest in that.
const (
	OwnFolder    = "apps"
	ManifestName = "app.json"
)

// Of returns the built-in apps and then the workspace's own, as they are now. One
// that is damaged is there too, with little but its id and its Damage.
func Of(ws workspace.Dir) []Manifest {
	own := slices.DeleteFunc(Own(ws), func(m Manifest) bool { return CheckName(m.ID) != nil })
	if len(own) == 0 {
		return All()
	}
	return slices.Concat(All(), own)
}

// Own returns a manifest for each folder of the workspace's own apps, whatever its
// name. Two that want the same name or key are both damaged, since neither has the
// better right to it.
func Own(ws workspace.Dir) (own []Manifest) {
	if ws == "" {
		return nil
	}
	entries, _ := os.ReadDir(ws.Path(OwnFolder))
	for _, entry := range entries {
		if !entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
			own = append(own, readOwn(ws, entry.Name()))
		}
	}
	whole := slices.Clone(own)
	for i, m := range whole {
		for j, other := range whole {
			if shared := m.shares(other); i != j && shared != "" && m.Damage == nil {
				own[i] = m.damaged(fmt.Errorf("%s: the %s app has %s too", m.Path(), other.ID, shared))
			}
		}
	}
	return own
}

func readOwn(ws workspace.Dir, id string) Manifest {
	m := Manifest{ID: id, Dir: ws.Path(OwnFolder, id)}
	if err := CheckName(id); err != nil {
		return m.damaged(fmt.Errorf("%s: %w", m.Dir, err))
	}
	// What a link leads to could be changed by an agent, or by a landing that nobody approves.
	if disk.Resolve(m.Path()) != filepath.Join(disk.Resolve(string(ws)), OwnFolder, id, ManifestName) {
		return m.damaged(fmt.Errorf("%s is behind a symbolic link", m.Path()))
	}
	data, err := disk.Settings.Read(m.Path())
	if err != nil {
		return m.damaged(err)
	}
	m = parseOwn(m.Dir, data)
	if len(m.Program) > 0 {
		if err := m.findProgram(); err != nil {
			return m.damaged(err)
		}
	}
	return m
}

// findProgram returns an error unless the program is a file of the app's that can be run.
func (m Manifest) findProgram() error {
	path := filepath.Join(m.Dir, m.Program[0])
	info, err := os.Stat(path)
	switch {
	case err != nil || !info.Mode().IsRegular():
		return diag.Hint(fmt.Errorf("the program %s is not a file", path),
			`"program" names a script in the app's folder, whose first line names its interpreter, as in #!/usr/bin/env python3`)
	case !strings.HasPrefix(disk.Resolve(path), disk.Resolve(m.Dir)+"/"):
		return fmt.Errorf("the program %s leads out of %s", m.Program[0], m.Dir)
	case info.Mode()&0o111 == 0:
		return diag.Hint(fmt.Errorf("the program %s is not executable", path), "run: chmod +x %s", text.Quote(path))
	}
	return nil
}

// parseOwn refuses an unknown key, since a misspelt restriction would restrict nothing.
func parseOwn(dir string, data []byte) Manifest {
	id := filepath.Base(dir)
	m := Manifest{ID: id, Dir: dir}
	data, err := text.UTF8(m.Path(), data)
	if err == nil {
		err = disk.DecodeJSON(m.Path(), data, &m)
	}
	statedID := m.ID
	m.ID = id
	if err != nil {
		return m.damaged(err)
	}
	err = jsonx.UnmarshalKnown(data, new(Manifest))
	if err == nil && statedID != id {
		err = fmt.Errorf("the id is %q, but the folder is %q", statedID, id)
	}
	if err == nil {
		m.fillIn()
		err = m.check()
	}
	if err != nil {
		return m.damaged(fmt.Errorf("%s: %w", m.Path(), err))
	}
	return m
}

// damaged grants nothing. It keeps the claim to its keys, which only withholds them.
func (m Manifest) damaged(why error) Manifest {
	keys := slices.DeleteFunc(slices.Clone(m.Env), func(key string) bool { return checkKey(key) != nil })
	if diag.HintOf(why) == "" {
		why = diag.Hint(why, "termlings-app(1) describes the manifest")
	}
	return Manifest{ID: m.ID, Dir: m.Dir, Env: keys, Damage: why}
}

// fillIn adds what a manifest may leave out.
func (m *Manifest) fillIn() {
	m.Title = cmp.Or(m.Title, m.ID)
	if m.MCP != nil && m.Commands == nil {
		m.Commands = []Tool{{Name: m.ID, Summary: "the tools of " + m.Title}}
	}
	if m.MCP != nil && m.Context == nil && len(m.Commands) > 0 {
		m.Context = []string{fmt.Sprintf("`termlings %[1]s tools --json` lists its tools and their arguments. `termlings %[1]s call TOOL '{\"name\": \"value\"}'` runs one.", m.Commands[0].Name)}
	}
	if m.MCP != nil {
		var server struct {
			URL string `json:"url"`
		}
		jsonx.Unmarshal(m.MCP.Server, &server) // the client reports a bad entry
		if !strings.Contains(server.URL, "@") {
			address, _, _ := strings.Cut(server.URL, "$")
			m.Hosts = append(m.Hosts, hosts.ListOf(hosts.InText(address))...)
		}
	}
	if m.Due != nil && m.Due.Watch == nil {
		m.Due.Watch = []string{m.Store()}
	}
}

// IsOwn reports whether the app is the workspace's own, and not built in.
func (m Manifest) IsOwn() bool { return m.Dir != "" }

// Path returns the file of an own app's manifest.
func (m Manifest) Path() string { return filepath.Join(m.Dir, ManifestName) }

// Store returns the folder, within the workspace, that an own app may write.
func (m Manifest) Store() string { return workspace.Store + "/" + m.ID }

// Tool returns the app's command of that name.
func (m Manifest) Tool(name string) (Tool, bool) {
	i := slices.IndexFunc(m.Commands, func(t Tool) bool { return t.Name == name })
	if i < 0 {
		return Tool{}, false
	}
	return m.Commands[i], true
}

// Argv returns the words that start a command, whether it is an installed tool or
// belongs to one of a workspace's own apps.
func Argv(command string, args ...string) ([]string, error) {
	path, err := libexec.Path(command)
	if err != nil && CheckName(command) == nil {
		path, err = libexec.Path("app")
		args = append([]string{"run", command}, args...)
	}
	return append([]string{path}, args...), err
}
