// Package store owns the files in a workspace's browser folder.
package store

import (
	"cmp"
	"crypto/sha1"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/workspace"
)

// LongestWait bounds every time limit that can be set.
const LongestWait = 10 * time.Minute

// kept is how long the records of what is over stay.
const kept = 7 * 24 * time.Hour

// Path returns the path of a fixed name in the browser's folder.
func Path(ws workspace.Dir, names ...string) string {
	return filepath.Join(ws.Path("browser"), filepath.Join(names...))
}

// Config is config.json. Its times are in milliseconds.
type Config struct {
	BinaryPath       string       `json:"binaryPath"`
	AutoStart        bool         `json:"autoStart"`
	ProfilePath      string       `json:"profilePath"`
	Timeout          int64        `json:"timeout" jsonx:"truncate"`
	StartupTimeoutMS int64        `json:"startupTimeoutMs" jsonx:"truncate"`
	Unknown          jsonx.Object `json:",unknown"`
}

func defaults() Config { return Config{AutoStart: true, Timeout: 30_000, StartupTimeoutMS: 30_000} }

// ConfigPath returns the path of config.json.
func ConfigPath(ws workspace.Dir) string { return Path(ws, "config.json") }

// ReadConfig reads config.json. What is missing has its default.
func ReadConfig(ws workspace.Dir) (Config, error) {
	c := defaults()
	if _, err := disk.ReadJSON(ConfigPath(ws), &c); err != nil {
		return c, err
	}
	for key, ms := range map[string]int64{"timeout": c.Timeout, "startupTimeoutMs": c.StartupTimeoutMS} {
		if ms < 500 || ms > LongestWait.Milliseconds() {
			return c, fmt.Errorf("%s: %s must be from 500 to %d milliseconds, not %d", ConfigPath(ws), key, LongestWait.Milliseconds(), ms)
		}
	}
	c.BinaryPath = strings.TrimSpace(c.BinaryPath)
	c.ProfilePath = fromProject(ws, c.ProfilePath)
	if strings.Contains(c.BinaryPath, "/") {
		c.BinaryPath = fromProject(ws, c.BinaryPath)
	}
	return c, nil
}

func fromProject(ws workspace.Dir, path string) string {
	path = strings.TrimSpace(path)
	switch {
	case path == "":
		return ""
	case strings.HasPrefix(path, "~/") || filepath.IsAbs(path):
		return xdg.Absolute(path)
	}
	return filepath.Join(ws.Project(), path)
}

// A Profile is profile.json, which says where the logins are.
type Profile struct {
	Name        string       `json:"name"`
	Location    string       `json:"location"`
	ProjectName string       `json:"projectName"`
	CreatedAt   int64        `json:"createdAt" jsonx:"truncate"`
	LastUsed    int64        `json:"lastUsed,omitempty" jsonx:"truncate"`
	Unknown     jsonx.Object `json:",unknown"`
}

// ReadProfile returns the profile that the browser would start with.
func ReadProfile(ws workspace.Dir, c Config) (p Profile, err error) {
	_, err = disk.ReadJSON(Path(ws, "profile.json"), &p)
	p.locate(ws, c)
	return p, err
}

// locate prefers a profile that has this project's path in its name to the
// recorded one, which may be that of the workspace that this one is a copy of.
func (p *Profile) locate(ws workspace.Dir, c Config) {
	sum := sha1.Sum([]byte(ws.Project()))
	suffix := fmt.Sprintf("-%x", sum[:5])
	name := filepath.Base(ws.Project()) + suffix
	if !filepath.IsAbs(p.Location) || !strings.HasPrefix(p.Location, xdg.BrowserProfiles()+"/") || !disk.Exists(p.Location) {
		p.Location = filepath.Join(xdg.BrowserProfiles(), name)
	}
	folders, _ := disk.Folders(xdg.BrowserProfiles())
	for _, folder := range folders {
		if strings.HasSuffix(folder, suffix) {
			p.Location = filepath.Join(xdg.BrowserProfiles(), folder)
		}
	}
	p.Location = cmp.Or(c.ProfilePath, p.Location)
	p.Name = cmp.Or(p.Name, name)
	p.ProjectName = cmp.Or(p.ProjectName, filepath.Base(ws.Project()))
}

// Init writes config.json, unless it exists, and profile.json.
func Init(ws workspace.Dir, c Config, used bool) (profile Profile, err error) {
	data, _ := jsonx.Indent(defaults())
	if err := disk.Create(ConfigPath(ws), data, disk.Durable); err != nil && !errors.Is(err, fs.ErrExist) {
		return profile, err
	}
	err = disk.UpdateJSON(Path(ws, "profile.json"), disk.Durable, func(p *Profile, _ bool) error {
		now := time.Now().UnixMilli()
		p.CreatedAt = cmp.Or(p.CreatedAt, now)
		if used {
			p.LastUsed = now
		}
		p.locate(ws, c)
		profile = *p
		return nil
	})
	return profile, err
}
