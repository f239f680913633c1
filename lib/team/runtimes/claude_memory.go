package runtimes

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/pattern"
	"termlings/lib/sys/xdg"
)

// claudeMemory returns the directory of what the user's Claude Code has noted about a project, or "".
func claudeMemory(user environ.Env, project string) string {
	settings, _ := readClaudeSettings(user) // the connection reports a faulty file
	if string(settings.Unknown.Get("autoMemoryEnabled")) == "false" || isSwitchedOn(user.Get("CLAUDE_CODE_DISABLE_AUTO_MEMORY")) {
		return ""
	}
	if moved := settings.Unknown.Get("autoMemoryDirectory"); moved != nil {
		return xdg.From(claudeFolder(user), jsonx.Text(moved))
	}
	if repo, found := gitdir.Find(project); found {
		project = repo.Top
		if main, linked := repo.MainTop(); linked {
			project = main
		}
	}
	var name []byte
	for _, unit := range utf16.Encode([]rune(project)) {
		if unit >= utf8.RuneSelf || !unicode.IsLetter(rune(unit)) && !unicode.IsDigit(rune(unit)) {
			unit = '-'
		}
		name = append(name, byte(unit))
	}
	return filepath.Join(claudeFolder(user), "projects", string(name), "memory")
}

// claudeNotes returns what Claude Code would have read by itself in the operator's
// directory. The agent's own memory stays apart, so that it can write that.
func claudeNotes(l Launch) (notes []string) {
	project := l.Workspace.Project()
	notes = localInstructions(l, "CLAUDE.local.md")
	dir := claudeMemory(l.usersEnv("CLAUDE_CONFIG_DIR"), project)
	if dir == "" || isWithin(project, dir) || l.Dir == project && l.Confinement == Unconfined {
		return notes
	}
	if index, err := disk.Settings.ReadText(filepath.Join(dir, "MEMORY.md")); err == nil {
		const mostLines = 200 // as many as Claude Code loads
		lines := strings.Split(strings.TrimSpace(index), "\n")
		index = strings.Join(lines[:min(len(lines), mostLines)], "\n")
		notes = append(notes, "Memory from the operator's own sessions in this project. Its files are in "+dir+"; do not change them.\n\n"+index)
	}
	return notes
}

const importLine pattern.Regexp = `(^|\s)@((?:[^\s\\]|\\ )+)`

// importedBy returns the file that an @PATH in an instruction file names, or "".
func importedBy(file, word string) string {
	name, _, _ := strings.Cut(strings.TrimSpace(word)[1:], "#")
	path := filepath.Clean(xdg.From(filepath.Dir(disk.Resolve(file)), strings.ReplaceAll(name, `\ `, " ")))
	if !isPlainFile(disk.Resolve(path)) { // then it is beside the link
		path = filepath.Clean(xdg.From(filepath.Dir(file), strings.ReplaceAll(name, `\ `, " ")))
	}
	if target := disk.Resolve(path); !isPlainFile(target) || !matchesAny("*.md *.txt", filepath.Base(target)) {
		return ""
	}
	return path
}

// claudeImports returns the instruction files that one imports, at any depth. It leaves out
// those in the project, where an agent could have named more.
func claudeImports(file, project string) []string {
	files := []string{file}
	for i := 0; i < len(files); i++ {
		content, _ := disk.Settings.ReadText(files[i])
		for _, word := range importLine.Compiled().FindAllString(content, -1) {
			if path := importedBy(files[i], word); path != "" && !isWithin(project, path) && !slices.Contains(files, path) {
				files = append(files, path)
			}
		}
	}
	return files[1:]
}

// withAbsoluteImports is for the copy of an instruction file, which lies in another directory.
func withAbsoluteImports(file, content string) string {
	return importLine.Compiled().ReplaceAllStringFunc(content, func(word string) string {
		path := importedBy(file, word)
		if path == "" {
			return word
		}
		space, _, _ := strings.Cut(word, "@")
		return space + "@" + strings.ReplaceAll(path, " ", `\ `)
	})
}
