package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"strconv"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
)

// Version 2 may have an archive of tasks.
const formatVersion = 2

// Config is workspace.json.
type Config struct {
	Version     int          `json:"version"`
	ProjectName string       `json:"projectName"`
	CreatedAt   int64        `json:"createdAt" jsonx:"truncate"`
	UpdatedAt   int64        `json:"updatedAt" jsonx:"truncate"`
	Settings    Settings     `json:"settings,omitzero"`
	Apps        AppSwitches  `json:"apps,omitzero"`
	Unknown     jsonx.Object `json:",unknown"`
}

// Settings are the operator's preferences.
type Settings struct {
	AvatarSize          string `json:"avatarSize,omitempty"`
	ShowBrowserActivity *bool  `json:"showBrowserActivity,omitempty"`
	// MailTurnLimit is how many turns agents' mail may start in one agent
	// while the team makes no progress; 0 is no limit.
	MailTurnLimit *Turns `json:"mailTurnLimit,omitempty"`
	// Notify is a shell command that gets each event for the operator, while no console is open.
	Notify string `json:"notify,omitempty"`
	// AgentsPost lets agents' social posts go public without the operator's yes.
	AgentsPost bool `json:"agentsPost,omitempty"`
	// MediaModels gives names to image and video models.
	MediaModels map[string]string `json:"mediaModels,omitempty"`
	Land        Land              `json:"land,omitzero"`
	Budget      Budget            `json:"budget,omitzero"`
	Unknown     jsonx.Object      `json:",unknown"`
}

// Turns is a count of an agent's turns.
type Turns int

// UnmarshalJSON refuses a fraction, which could round to no limit at all.
func (t *Turns) UnmarshalJSON(data []byte) error {
	n, err := strconv.ParseFloat(string(data), 64)
	if err != nil || n < 0 || n > math.MaxInt32 || n != math.Trunc(n) {
		return errors.New("expected a whole number of turns, or 0 for no limit")
	}
	*t = Turns(n)
	return nil
}

// AppSwitches turn apps on and off for the whole workspace.
type AppSwitches struct {
	Defaults map[string]bool `json:"defaults,omitempty"`
	// Agents holds switches by slug, which Termlings 0.3.19 kept and never obeyed.
	Agents  map[string]map[string]bool `json:"agents,omitzero"`
	Unknown jsonx.Object               `json:",unknown"`
}

// ConfigPath returns the path of workspace.json.
func (d Dir) ConfigPath() string { return d.Path("workspace.json") }

// Config reads workspace.json. A missing file gives the defaults.
func (d Dir) Config() (Config, error) {
	data, err := disk.Settings.Read(d.ConfigPath())
	if errors.Is(err, fs.ErrNotExist) {
		return d.newConfig(), nil
	}
	if err != nil {
		return Config{}, err
	}
	return ParseConfig(d.ConfigPath(), data)
}

// ParseConfig reads the content of the workspace.json at path.
func ParseConfig(path string, data []byte) (Config, error) {
	d := Dir(filepath.Dir(path))
	config := d.newConfig()
	if err := disk.DecodeJSON(path, data, &config); err != nil {
		// A later format may have changed any other field.
		var later struct {
			Version int `json:"version"`
		}
		disk.DecodeJSON(path, data, &later)
		return Config{}, cmp.Or(d.checkVersion(later.Version), err)
	}
	if err := cmp.Or(d.checkVersion(config.Version), config.checkKeys(path)); err != nil {
		return Config{}, err
	}
	return config, nil
}

// checkKeys refuses a restriction that is misspelt or misplaced, and so would leave
// an app on or let work land unchecked. Other unknown keys are kept.
func (c Config) checkKeys(path string) error {
	places := map[string]string{"apps": "apps", "defaults": "apps.defaults", "settings": "settings", "land": "settings.land",
		"check": "settings.land.check", "review": "settings.land.review", "budget": "settings.budget",
		"usdPerDay": "settings.budget.usdPerDay", "tokensPerDay": "settings.budget.tokensPerDay"}
	err := cmp.Or(Misspelt(path, "", c.Unknown, places), Misspelt(path, "settings.", c.Settings.Unknown, places))
	if err != nil || len(c.Apps.Unknown) == 0 {
		return err
	}
	key := c.Apps.Unknown[0].Key
	meant := "apps.defaults." + key
	if text.Nearest(key, []string{"defaults"}) != "" {
		meant = "apps.defaults"
	}
	return unknownKey(path, "apps."+key, meant)
}

// UpdateConfig changes workspace.json, making it if need be.
func (d Dir) UpdateConfig(change func(*Config) error) error {
	return disk.UpdateJSON(d.ConfigPath(), disk.Durable, func(config *Config, _ bool) error {
		if err := d.checkVersion(config.Version); err != nil {
			return err
		}
		now, defaults := time.Now().UnixMilli(), d.newConfig()
		config.Version = defaults.Version
		config.ProjectName = cmp.Or(config.ProjectName, defaults.ProjectName)
		config.CreatedAt = cmp.Or(config.CreatedAt, now)
		config.UpdatedAt = now
		return change(config)
	})
}

// RaiseVersion has earlier releases refuse the workspace. Call it before storing
// what they would misread.
func (d Dir) RaiseVersion() error {
	if config, err := d.Config(); err != nil || config.Version == formatVersion && disk.Exists(d.ConfigPath()) {
		return err
	}
	return d.UpdateConfig(func(*Config) error { return nil })
}

// ErrTooNew is wrapped by the error for a workspace of a later format.
var ErrTooNew = errors.New("too new")

func (d Dir) checkVersion(version int) error {
	if version <= formatVersion {
		return nil
	}
	return diag.Hint(fmt.Errorf("%s is %w: it has format version %d, and this release reads up to %d",
		d.ConfigPath(), ErrTooNew, version, formatVersion), "upgrade termlings")
}

func (d Dir) newConfig() Config {
	return Config{Version: formatVersion, ProjectName: filepath.Base(d.Project())}
}
