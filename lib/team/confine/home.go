package confine

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/xdg"
)

// A home is what a sandbox's own home directory holds of the user's.
type home struct {
	// read is granted, and links lead to it from names in the home directory.
	read  []string
	links map[string]string
	// settings are the user's files less their secrets, by name.
	settings map[string]settingsFile
	// installed are the settings that are hidden in their toolchains.
	installed *installedSettings
}

// A store is a directory in which a tool keeps what it has installed.
type store struct {
	// program must be on PATH, unless it is empty.
	program string
	// name is its usual place below the home directory, and variable can move it.
	name, variable string
	// entries are patterns of what to link, so that more can be installed beside them.
	entries string
}

func stores() []store {
	return []store{
		{"rustup", ".rustup", "RUSTUP_HOME", "settings.toml toolchains/*"},
		{"asdf", ".asdf", "ASDF_DATA_DIR", "installs plugins shims"},
		{"mise", ".local/share/mise", "MISE_DATA_DIR", "installs plugins shims"},
		{"volta", ".volta", "VOLTA_HOME", "bin tools layout.v*"},
		{"uv", ".local/share/uv/python", "UV_PYTHON_INSTALL_DIR", "*-*"},
		{"", "", "", ".tool-versions .python-version .nix-profile"},
		{"", ".cache", "XDG_CACHE_HOME", "ms-playwright/*-* puppeteer/*/* Cypress/* selenium/*/*/* node/corepack/v1/*/* " +
			"huggingface/hub/models--* torch/hub/checkpoints/* whisper/*"},
		{"", "Library/Caches", "", "ms-playwright/*-* Cypress/*"},
	}
}

func (u user) planHome(env environ.Env, o sandbox.Options, toolchains []string, system <-chan *installedSettings) home {
	h := home{links: map[string]string{}, settings: u.settings()}
	toolchains = slices.Clone(toolchains)
	for _, s := range stores() {
		dir := filepath.Join(u.home, s.name)
		if moved := u.env.Get(s.variable); s.variable != "" && filepath.IsAbs(moved) {
			dir = moved
		}
		if !disk.Exists(dir) || s.program != "" && !leadsTo(env, s.program, dir) {
			continue
		}
		for pattern := range strings.FieldsSeq(s.entries) {
			names, _ := fs.Glob(os.DirFS(dir), pattern)
			for _, name := range names {
				if path := filepath.Join(dir, name); u.mayLend(path) {
					h.read = append(h.read, path)
					h.links[filepath.Join(s.name, name)] = path
					if s.program != "" {
						toolchains = append(toolchains, path)
					}
				}
			}
		}
	}
	h.installed = u.installedSettings(env, toolchains)
	h.installed.join(<-system)
	h.installed.passOn(h.settings)
	maps.Copy(h.links, h.installed.links)
	for name, file := range h.settings {
		if file.granted {
			h.links[name] = file.origin
		}
		h.read = append(h.read, slices.DeleteFunc(file.read, func(path string) bool { return !u.mayLend(path) })...)
	}
	// A tool looks for what the user has granted, such as ~/.aws, in its own home.
	for _, path := range slices.Concat(o.Read, o.Write) {
		path = xdg.From(u.project, path)
		name, isBelow := strings.CutPrefix(filepath.Clean(path), xdg.Home()+"/")
		if ours := within(xdg.State(), path) || within(u.project, path); isBelow && !ours {
			h.links[name] = path
		}
	}
	return h
}

// leadsTo reports whether PATH holds a program, or a directory of its store.
func leadsTo(env environ.Env, program, store string) bool {
	return slices.ContainsFunc(filepath.SplitList(env.Get("PATH")), func(dir string) bool {
		return within(store, dir) || disk.Exists(filepath.Join(dir, program))
	})
}

// furnish fills a home directory, which confined code may have left in any state
// and may be using now. What it has put in the place of a link stays.
func (h home) furnish(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, target := range h.links {
		if now, err := root.Readlink(name); err == nil && now != target || err != nil && h.settings[name].granted { // or an earlier copy would stay
			root.Remove(name)
		}
		root.Symlink(target, name)
		if !disk.Exists(filepath.Join(dir, name)) {
			root.MkdirAll(filepath.Dir(name), 0o700)
			root.Symlink(target, name)
		}
	}
	var errs []error
	for name, file := range h.settings {
		if !h.isLinked(name) {
			errs = append(errs, replace(root, name, file.content))
		}
	}
	return errors.Join(errs...)
}

// isLinked reports whether the user has granted their own file of that name.
func (h home) isLinked(name string) bool {
	for linked := range h.links {
		if within(linked, name) {
			return true
		}
	}
	return false
}

func replace(root *os.Root, name string, content []byte) error {
	if info, err := root.Lstat(name); err == nil && info.Mode().IsRegular() && info.Size() == int64(len(content)) {
		if file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
			old, _ := disk.Settings.ReadOpen(file)
			file.Close()
			if bytes.Equal(old, content) {
				return nil
			}
		}
	}
	for _, dir := range append(ancestors(name), name) { // whatever is in the way
		if info, err := root.Lstat(dir); err == nil && info.IsDir() == (dir == name) {
			root.RemoveAll(dir)
		}
	}
	temp := ".termlings-" + ids.Hex(12)
	defer root.Remove(temp)
	return errors.Join(root.MkdirAll(filepath.Dir(name), 0o700), root.WriteFile(temp, content, 0o600), root.Rename(temp, name))
}

// ancestors returns the directories of a relative path, the outermost first.
func ancestors(name string) (dirs []string) {
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		dirs = slices.Insert(dirs, 0, dir)
	}
	return dirs
}

// standIns returns what tools find of the user's settings when they walk up from
// a tree in the user's home directory, or look in their installation.
func (u user) standIns(h home, tree string) map[string][]byte {
	standIns := maps.Clone(h.installed.hidden)
	for name := range strings.FieldsSeq(".cargo/config.toml .cargo/config .yarnrc .yarnrc.yml .tool-versions .editorconfig package.json") {
		if path := filepath.Join(u.home, name); within(u.home, tree) && disk.Exists(path) {
			standIns[path] = h.settings[name].content
		}
	}
	if _, found := standIns[filepath.Join(u.home, "package.json")]; found {
		standIns[filepath.Join(u.home, "package.json")] = []byte("{}")
	}
	return standIns
}
