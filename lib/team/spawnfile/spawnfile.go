// Package spawnfile owns spawn.json, which says what program each agent runs on.
package spawnfile

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/workspace"
)

const defaultPreset = "default"

// Config is spawn.json.
type Config struct {
	Workplace
	Default Route            `json:"default"`
	Agents  map[string]Route `json:"agents,omitempty"`
	// Runtimes holds the presets of each runtime, by name.
	Runtimes map[string]map[string]Preset `json:"runtimes"`
	// ACP holds the user's own runtimes, by name.
	ACP     map[string]runtimes.Definition `json:"acp,omitempty"`
	Unknown jsonx.Object                   `json:",unknown"`

	path string
	// unlisted are the runtimes that the file leaves out, while it lists others.
	unlisted []string
}

// A Route names one preset of one runtime.
type Route struct {
	Runtime string `json:"runtime"`
	Preset  string `json:"preset"`
	Workplace
	Unknown jsonx.Object `json:",unknown"`
}

// A Preset is one way to start a runtime.
type Preset struct {
	Description string       `json:"description,omitempty"`
	Command     string       `json:"command"`
	Unknown     jsonx.Object `json:",unknown"`
}

// Path returns the path of spawn.json.
func Path(ws workspace.Dir) string { return ws.Path("spawn.json") }

func builtIn() map[string]map[string]Preset {
	presets := map[string]map[string]Preset{}
	for _, runtime := range runtimes.All() {
		presets[runtime.Name] = presetsOf(runtime)
	}
	return presets
}

func presetsOf(runtime runtimes.Runtime) map[string]Preset {
	command := "termlings " + runtime.Name
	presets := map[string]Preset{defaultPreset: {Description: runtime.Product, Command: command}}
	if runtime.NeverAsk != "" {
		presets["auto"] = Preset{Description: runtime.Product + ", never asking for permission", Command: command + " " + runtime.NeverAsk}
	}
	return presets
}

// Load reads spawn.json. What the file leaves out, or all of it if there is no
// file, comes from the built-in presets and the first runtime installed.
func Load(ws workspace.Dir) (Config, error) {
	var c Config
	if _, err := disk.Settings.ReadJSON(Path(ws), &c); err != nil {
		return Config{}, err
	}
	if err := c.complete(Path(ws)); err != nil {
		return Config{}, err
	}
	return c, nil
}

// complete checks the presets, and fills in the routes.
func (c *Config) complete(path string) error {
	c.path = path
	if err := c.checkKeys(); err != nil {
		return err
	}
	workplaces := map[string]Workplace{"": c.Workplace, "default.": c.Default.Workplace}
	for slug, route := range c.Agents {
		workplaces["agents."+slug+"."] = route.Workplace
	}
	for _, place := range slices.Sorted(maps.Keys(workplaces)) {
		if key, err := workplaces[place].check(); err != nil {
			return c.faulty(place+key, err)
		}
	}
	if len(c.Runtimes) == 0 {
		c.Runtimes = builtIn()
	}
	if err := c.addDefined(); err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(c.Runtimes))
	for _, runtime := range names {
		presets := c.Runtimes[runtime]
		if len(presets) == 0 {
			return c.faulty("runtimes."+runtime, errors.New("it has no preset"))
		}
		for _, name := range slices.Sorted(maps.Keys(presets)) {
			if _, err := c.argv(runtime, presets[name].Command); err != nil {
				return c.faulty("runtimes."+runtime+"."+name+".command", err)
			}
		}
	}
	if c.Default.Runtime == "" {
		candidates := slices.Concat(runtimes.Installed(), []string{runtimes.Builtin}, names)
		c.Default.Runtime = candidates[slices.IndexFunc(candidates, c.HasRuntime)]
	}
	for name, presets := range builtIn() {
		if !c.HasRuntime(keyOf(c.Runtimes, name)) {
			c.Runtimes[name] = presets
			c.unlisted = append(c.unlisted, name)
		}
	}
	c.Default = c.filled(c.Default)
	for slug, route := range c.Agents {
		c.Agents[slug] = c.filled(route)
	}
	return nil
}

func (c Config) faulty(key string, err error) error {
	return diag.Hint(fmt.Errorf("%s: %s: %w", c.path, key, err), "mend that key; termlings-spawn(5) describes the file")
}

func (c Config) filled(r Route) Route {
	if r.Runtime == "" {
		r.Preset = cmp.Or(r.Preset, c.Default.Preset)
	}
	r.Runtime = keyOf(c.Runtimes, cmp.Or(r.Runtime, c.Default.Runtime))
	r.Preset = keyOf(c.Runtimes[r.Runtime], cmp.Or(r.Preset, defaultPreset))
	return r
}

// keyOf returns name as m spells it, whatever its letter case and padding.
func keyOf[V any](m map[string]V, name string) string {
	if _, exact := m[name]; !exact {
		for _, key := range slices.Sorted(maps.Keys(m)) {
			if strings.EqualFold(strings.TrimSpace(key), strings.TrimSpace(name)) {
				return key
			}
		}
	}
	return name
}

// HasRuntime reports whether there are presets for a runtime of that name.
func (c Config) HasRuntime(name string) bool { return len(c.Runtimes[name]) > 0 }

// Lists is false for a runtime that the file leaves out of its list.
func (c Config) Lists(name string) bool {
	return c.HasRuntime(name) && !slices.Contains(c.unlisted, name)
}

// RouteFor returns the agent's own route, or else the default.
func (c Config) RouteFor(slug string) Route {
	if route, ok := c.Agents[keyOf(c.Agents, slug)]; ok {
		return route
	}
	return c.Default
}

// Command returns the words that start the route's preset, without a leading
// "termlings". An empty runtime or preset means the default one.
func (c Config) Command(r Route) ([]string, error) {
	r = c.filled(r)
	if !c.HasRuntime(r.Runtime) {
		return nil, c.unknown(fmt.Sprintf("no runtime named %q", r.Runtime), maps.Keys(c.Runtimes))
	}
	preset, ok := c.Runtimes[r.Runtime][r.Preset]
	if !ok {
		return nil, c.unknown(fmt.Sprintf("the runtime %s has no preset named %q", r.Runtime, r.Preset), maps.Keys(c.Runtimes[r.Runtime]))
	}
	return c.argv(r.Runtime, preset.Command)
}

// Resolve returns the route's command as that of its runtime.
func (c Config) Resolve(r Route) (runtimes.Command, error) {
	words, err := c.Command(r)
	if err != nil {
		return runtimes.Command{}, err
	}
	return runtimes.Parse(words, c.Row(c.filled(r).Runtime))
}

func (c Config) unknown(what string, known iter.Seq[string]) error {
	return diag.Hint(fmt.Errorf("%s (known: %s)", what, strings.Join(slices.Sorted(known), ", ")),
		"choose one of those, or add it to %s; see termlings-spawn(5)", c.path)
}

func (c Config) argv(runtime, command string) ([]string, error) {
	words, err := text.Fields(command)
	if err != nil {
		return nil, err
	}
	ours := len(words) > 0 && words[0] == "termlings"
	if ours {
		words = words[1:]
	}
	if len(words) == 0 || words[0] == "" {
		return nil, errors.New("it names no program")
	}
	if defined, found := c.ACP[words[0]]; ours && found {
		program, err := text.Fields(defined.Command)
		return append(program, words[1:]...), err
	}
	if ours && words[0] == runtime {
		words = runtimes.For(runtime).WithPresetFlags(words)
	}
	return words, nil
}

// Init writes the built-in presets, with runtime as the default; an empty one
// means the first installed, or else our own. If the file exists, the error wraps fs.ErrExist.
func Init(ws workspace.Dir, runtime string) error {
	c := Config{Default: Route{Runtime: runtime}}
	if err := c.complete(Path(ws)); err != nil {
		return err
	}
	if _, err := c.Command(c.Default); err != nil {
		return err
	}
	data, err := jsonx.Indent(c)
	if err != nil {
		return err
	}
	return disk.Create(c.path, data, disk.Durable)
}

// RemoveAgent drops an agent's route, if it has one.
func RemoveAgent(ws workspace.Dir, slug string) error {
	return disk.UpdateJSON(Path(ws), disk.Durable, func(c *Config, _ bool) error {
		key := keyOf(c.Agents, slug)
		if _, routed := c.Agents[key]; !routed {
			return disk.ErrUnchanged
		}
		delete(c.Agents, key)
		return nil
	})
}

// AddSetup gives the team a set-up command, unless it has one.
func AddSetup(ws workspace.Dir, command string) error {
	return disk.UpdateJSON(Path(ws), disk.Durable, func(c *Config, _ bool) error {
		if c.TeamWorkplace().Setup != "" {
			return disk.ErrUnchanged
		}
		c.Setup = command
		return nil
	})
}
