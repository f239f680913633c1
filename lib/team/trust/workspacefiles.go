package trust

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/apps"
	"termlings/lib/team/launcher"
	"termlings/lib/team/roster"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/workspace"
)

// readSpawn takes the file as it is written, since its defaults depend on PATH.
func readSpawn(path string, data []byte) (found set, err error) {
	var config spawnfile.Config
	if err := disk.DecodeJSON(path, data, &config); err != nil {
		return nil, err
	}
	for _, runtime := range slices.Sorted(maps.Keys(config.Runtimes)) {
		for _, preset := range slices.Sorted(maps.Keys(config.Runtimes[runtime])) {
			found.grant("", "preset "+runtime+"."+preset, config.Runtimes[runtime][preset].Command)
		}
	}
	route := func(r spawnfile.Route) string {
		if r.Preset == "default" && r.Runtime != "" {
			return r.Runtime
		}
		return strings.TrimSuffix(r.Runtime+"."+r.Preset, ".")
	}
	found.grant("", "runs on", route(config.Default))
	found.addWorkplace("", config.TeamWorkplace())
	for _, slug := range slices.Sorted(maps.Keys(config.Agents)) {
		if own := route(config.Agents[slug]); own != route(config.Default) {
			found.grant(slug, "runs on", own)
		}
		found.addWorkplace(slug, config.Agents[slug].Workplace)
	}
	return found, nil
}

func (s *set) addWorkplace(agent string, w spawnfile.Workplace) {
	if strings.EqualFold(strings.TrimSpace(w.Checkout), spawnfile.Own) {
		s.restrict(agent, "checkout", spawnfile.Own)
	} else {
		s.grant(agent, "checkout", w.Checkout)
	}
	if on, _ := spawnfile.Elsewhere(w.On); on != "" {
		s.grant(agent, "machine", on)
	}
	s.grant(agent, "setup", w.Setup)
	s.addPatterns(agent, w.Copy)
	for _, name := range slices.Sorted(maps.Keys(w.Env)) {
		s.grant(agent, "env", name+"="+w.Env[name])
	}
}

// addPatterns takes patterns of files to copy, as in .gitignore. The last that matches
// decides, so a pattern also grants its place behind each exception.
func (s *set) addPatterns(agent string, patterns []string) {
	const mostPairs = 10000
	var exceptions []string
	lastAt := map[string]int{}
	for i, pattern := range patterns {
		lastAt[strings.TrimSpace(pattern)] = i
	}
	pairs := 0
	for i, pattern := range patterns {
		pattern = strings.TrimSpace(pattern)
		switch {
		case pattern == "", strings.HasPrefix(pattern, "#"), i != lastAt[pattern]:
		case strings.HasPrefix(pattern, "!"):
			s.restrict(agent, copyKey, pattern)
			exceptions = append(exceptions, pattern)
		default:
			s.grant(agent, copyKey, pattern)
			pairs += len(exceptions)
			if pairs > mostPairs {
				continue
			}
			for _, exception := range exceptions {
				s.grant(agent, despiteKey+exception, pattern)
			}
		}
	}
	if pairs > mostPairs { // too many to show, so any change asks
		s.grant(agent, "order of copy", digest([]byte(strings.Join(patterns, "\n"))))
	}
}

// A policy is sandbox.json. Only its restrictions are named here, so that any other
// key, and any that is added later, counts as a grant.
type policy struct {
	Protect   []string          `json:"protect"`
	Hide      []string          `json:"hide"`
	Unset     []string          `json:"unset"`
	NoNetwork bool              `json:"noNetwork"`
	ReadOnly  bool              `json:"readOnly"`
	Agents    map[string]policy `json:"agents"`
	Grants    jsonx.Object      `json:",unknown"`
}

func readSandbox(path string, data []byte) (found set, err error) {
	var team policy
	if err := disk.DecodeJSON(path, data, &team); err != nil {
		return nil, err
	}
	found.addPolicy("", team)
	for _, slug := range slices.Sorted(maps.Keys(team.Agents)) {
		found.addPolicy(slug, team.Agents[slug])
	}
	return found, nil
}

func (s *set) addPolicy(agent string, p policy) {
	for _, member := range p.Grants {
		s.grant(agent, member.Key, elements(member.Value)...)
	}
	s.restrict(agent, "protect", p.Protect...)
	s.restrict(agent, "hide", p.Hide...)
	s.restrict(agent, "unset", p.Unset...)
	if p.NoNetwork {
		s.restrict(agent, "noNetwork", "true")
	}
	if p.ReadOnly {
		s.restrict(agent, "readOnly", "true")
	}
}

func readConfig(path string, data []byte) (found set, err error) {
	config, err := workspace.ParseConfig(path, data)
	if err != nil {
		return nil, err
	}
	// An unknown app does not keep the settings from being obeyed.
	ws := workspace.Dir(filepath.Dir(path))
	switches, err := apps.Switches(ws, config)
	for _, id := range apps.IDs(ws) {
		if on, switched := switches[id]; switched && !on {
			found.restrict("", switchKey, id)
		}
	}
	if config.Settings.AgentsPost {
		found.grant("", "agentsPost", "true")
	}
	found.addCap("", config.Settings.Budget.Cap)
	for _, slug := range slices.Sorted(maps.Keys(config.Settings.Budget.Agents)) {
		found.addCap(slug, config.Settings.Budget.Agents[slug].Cap)
	}
	found.grant("", "notify, on this machine with no sandbox", config.Settings.Notify)
	land := config.Settings.Land
	found.grant("", "land.after, on this machine with no sandbox", land.After)
	found.grant("", "land.keep", land.Keep...)
	found.restrict("", "land.review", land.Review)
	// Setting either of these widens, and so does removing it.
	found.grant("", "land.check", land.Check)
	found.restrict("", "land.check", land.Check)
	found.grant("", "land.branch", land.Branch)
	found.restrict("", "land.branch", land.Branch)
	return found, err
}

// addCap asks about any change of a cap, and about its removal.
func (s *set) addCap(agent string, c workspace.Cap) {
	if c.USDPerDay != nil {
		s.restrict(agent, "budget.usdPerDay", strconv.FormatFloat(*c.USDPerDay, 'f', -1, 64))
	}
	if c.TokensPerDay != nil {
		s.restrict(agent, "budget.tokensPerDay", strconv.FormatFloat(*c.TokensPerDay, 'f', -1, 64))
	}
}

func readSoul(path string, data []byte) (set, error) {
	agent, err := roster.Parse(path, data, roster.Agent, filepath.Base(filepath.Dir(path)))
	if err != nil {
		return nil, err
	}
	return rightsOf(agent, path)
}

func rightsOf(agent roster.Member, path string) (found set, err error) {
	ws := workspace.Dir(filepath.Join(path, "../../.."))
	listed, err := apps.Named(ws, agent.Apps, path)
	if agent.Apps == nil {
		listed = []string{everyApp}
	}
	found.grant(agent.Slug, agentKey, agent.Slug)
	// Those that every agent has are no gain.
	found.grant(agent.Slug, appsKey, slices.DeleteFunc(listed, apps.Minimal().Has)...)
	// A manager reads the agent's mail and changes its records.
	found.grant(agent.Slug, managerKey, agent.ReportsTo)
	if agent.Manages {
		found.grant(agent.Slug, managesKey, "true")
	}
	return found, err
}

// readDotenv keeps secrets out of the record: of a value it takes only the host
// that it names.
func readDotenv(path string, data []byte) (found set, err error) {
	variables, err := environ.Parse(path, data)
	for _, v := range variables {
		shown := v.Key
		if scheme, rest, isAddress := strings.Cut(v.Value, "://"); isAddress && !strings.ContainsAny(scheme, " \n=") {
			host := rest[:strings.IndexAny(rest+"/", "/?#")]
			shown += "=" + scheme + "://" + host[strings.LastIndex(host, "@")+1:]
		}
		found.grant("", "variable", shown)
	}
	return found, err
}

func readBrowser(path string, data []byte) (found set, err error) {
	var config struct {
		BinaryPath  string `json:"binaryPath"`
		ProfilePath string `json:"profilePath"`
	}
	err = disk.DecodeJSON(path, data, &config)
	found.grant("", "binaryPath", config.BinaryPath)
	found.grant("", "profilePath", config.ProfilePath)
	return found, err
}

func readEval(path string, data []byte) (found set, err error) {
	type step struct {
		Command string `json:"command"`
	}
	var task struct {
		Entry        step `json:"entry"`
		Verification step `json:"verification"`
	}
	err = disk.DecodeJSON(path, data, &task)
	found.grant("", "command", task.Entry.Command, task.Verification.Command)
	return found, err
}

// readLaunch returns the choices that a restart of the agent repeats.
func readLaunch(path string, data []byte) (found set, err error) {
	var last launcher.Record
	err = disk.DecodeJSON(path, data, &last)
	var words []string
	for _, word := range last.Command {
		words = append(words, text.Quote(word))
	}
	found.grant("", "restarts with", strings.Join(words, " "), last.ChosenRuntime, last.ChosenCheckout, last.ChosenSandbox, last.ChosenOn)
	return found, err
}

// elements returns each item of a JSON list, or else the one value, as text.
func elements(value json.RawMessage) (items []string) {
	var list []json.RawMessage
	if jsonx.Unmarshal(value, &list) != nil {
		list = []json.RawMessage{value}
	}
	for _, item := range list {
		var word string
		if jsonx.Unmarshal(item, &word) != nil {
			word = compact(item)
		}
		items = append(items, word)
	}
	return items
}
