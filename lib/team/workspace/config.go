package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
)

const formatVersion = 1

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
	// within ten minutes; 0 is no limit.
	MailTurnLimit *Turns `json:"mailTurnLimit,omitempty"`
	// MediaModels gives names to image and video models.
	MediaModels map[string]string `json:"mediaModels,omitempty"`
	Land        Land              `json:"land,omitzero"`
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
	Unknown  jsonx.Object    `json:",unknown"`
}

// ConfigPath returns the path of workspace.json.
func (d Dir) ConfigPath() string { return d.Path("workspace.json") }

// Config reads workspace.json. A missing file gives the defaults.
func (d Dir) Config() (Config, error) {
	config := d.newConfig()
	if _, err := disk.Settings.ReadJSON(d.ConfigPath(), &config); err != nil {
		// A later format may have changed any other field.
		var later struct {
			Version int `json:"version"`
		}
		disk.Settings.ReadJSON(d.ConfigPath(), &later)
		return Config{}, cmp.Or(d.checkVersion(later.Version), err)
	}
	if err := d.checkVersion(config.Version); err != nil {
		return Config{}, err
	}
	// A switch in the wrong place would leave its app on without a word.
	for _, member := range config.Apps.Unknown {
		if !strings.EqualFold(member.Key, "agents") {
			diag.Warnf(`%s: ignoring "apps.%s"; switches belong in "apps": {"defaults": {...}}`, d.ConfigPath(), member.Key)
		}
	}
	return config, nil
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
