package confine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/xdg"
)

// Paths below the directory that holds a bin or shims directory.
const (
	// installationMarks show that the directory is one language's installation, and
	// holds nothing else.
	installationMarks = "pyvenv.cfg conda-meta pkg/tool lib/modules lib/rustlib lib/node_modules/npm lib/ruby include/node Cellar bin/m2.conf bin/gradle"
	// programParts are all that is taken from any other, such as ~/.local.
	programParts = "lib lib64 libexec"
	// managerParts are what a version manager's shims run.
	managerParts = "bin lib libexec plugins versions version installs pyenv.d rbenv.d asdf.sh"
)

// toolchains returns what to read for the programs that env's PATH leads to, and
// what its other variables name.
func (u user) toolchains(env environ.Env) (read []string) {
	var homes []string
	for _, dir := range distinct(filepath.SplitList(env.Get("PATH"))) {
		if !u.mayLend(dir) || u.isSystem(dir) {
			continue
		}
		read = append(read, u.installationAt(dir)...)
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			program := filepath.Join(dir, entry.Name())
			if entry.Type() != os.ModeSymlink {
				continue
			}
			if home, isProgram := u.directoryOf(program); isProgram {
				read = append(read, program)
				homes = append(homes, home)
			}
		}
	}
	for _, home := range distinct(homes) { // many links lead to one
		read = append(read, u.neededBeside(home)...)
	}
	for key := range strings.FieldsSeq(pathVariables) {
		read = append(read, filepath.SplitList(env.Get(key))...)
	}
	for _, entry := range env {
		if key, value, _ := strings.Cut(entry, "="); slices.Contains(strings.Fields(toolVariables), key) {
			read = append(read, localMirrors(value)...)
		}
	}
	return slices.DeleteFunc(distinct(read), func(path string) bool { return !u.mayLend(path) })
}

func distinct(paths []string) []string {
	slices.Sort(paths)
	return slices.Compact(paths)
}

// localMirrors returns the directories of the file:// addresses in a setting.
func localMirrors(value string) (dirs []string) {
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(",| \t\"'", r) }) {
		if _, dir, isLocal := strings.Cut(word, "file://"); isLocal {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// mayLend reports whether a path can be shown without being asked for. It must
// not hold the home directory, nor pass through what confined code can write.
func (u user) mayLend(path string) bool {
	links, target := u.links.Trail(path)
	if !filepath.IsAbs(path) || within(target, u.home) || within(target, u.links.Resolve(xdg.State())) || target == "/tmp" {
		return false
	}
	return !slices.ContainsFunc(append(links, target), func(step string) bool {
		return slices.ContainsFunc(u.theirs, func(dir string) bool { return dir != u.home && within(dir, step) })
	})
}

// isSystem spares a look at the thousands of programs that are readable anyway.
// Those in /usr/local are few, and often links into /opt.
func (u user) isSystem(dir string) bool {
	dir = u.links.Resolve(dir)
	return !within("/usr/local", dir) && slices.ContainsFunc(system(), func(top string) bool { return within(top, dir) }) && !within(u.home, dir)
}

// installationOf returns what a program needs, following its links.
func (u user) installationOf(program string) []string {
	dir, isProgram := u.directoryOf(program)
	if !isProgram {
		return nil
	}
	return slices.DeleteFunc(append([]string{program}, u.neededBeside(dir)...), func(path string) bool { return !u.mayLend(path) })
}

// directoryOf returns where a program really is.
func (u user) directoryOf(program string) (dir string, isProgram bool) {
	target := u.links.Resolve(program)
	info, err := os.Stat(target)
	return filepath.Dir(target), err == nil && !info.IsDir() && info.Mode()&0o111 != 0
}

// neededBeside returns what a program in a physical directory needs, besides itself.
func (u user) neededBeside(dir string) []string {
	top, _, isPackage := strings.Cut(dir+"/", "/node_modules/")
	switch {
	case isPackage:
		return []string{top + "/node_modules"}
	case filepath.Base(dir) == "bin" && !u.isSystem(dir):
		return u.around(dir)
	case disk.Exists(filepath.Join(dir, ".git")):
		return nil
	}
	return []string{filepath.Join(dir, "lib")}
}

// installationAt returns what the programs in a directory of PATH need.
func (u user) installationAt(dir string) []string {
	physical := u.links.Resolve(dir)
	switch top := filepath.Dir(physical); filepath.Base(physical) {
	case ".bin": // of node_modules, whose links say the rest
	case "shims":
		return append(below(top, managerParts), dir)
	case "bin", "sbin":
		return append(u.around(physical), dir)
	}
	return []string{dir}
}

// around returns what belongs with a bin directory. Beside one in another project,
// or in ~/.cargo, lies what is not the sandbox's to read.
func (u user) around(bin string) []string {
	top := filepath.Dir(bin)
	isProject := disk.Exists(filepath.Join(top, ".git")) && !disk.Exists(filepath.Join(top, "Cellar"))
	switch {
	case isProject && disk.Exists(filepath.Join(top, "shims")):
		return append(below(top, managerParts), bin)
	case isProject || top == u.home:
		return nil
	case filepath.Base(top) == ".local" || !slices.ContainsFunc(below(top, installationMarks), disk.Exists):
		if python, _ := filepath.Glob(filepath.Join(top, "include", "python3*")); python == nil || filepath.Base(top) == ".local" {
			return below(top, programParts)
		}
	}
	// A virtual environment runs the Python that it was made from.
	read := []string{top}
	if python := filepath.Join(bin, "python"); disk.Exists(filepath.Join(top, "pyvenv.cfg")) && filepath.Dir(u.links.Resolve(python)) != bin {
		read = append(append(read, python), below(filepath.Dir(filepath.Dir(u.links.Resolve(python))), "include "+programParts)...)
	}
	return read
}

func below(dir, names string) (paths []string) {
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}
