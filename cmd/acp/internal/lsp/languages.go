package lsp

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A Language is a family of files, and the servers that know it.
type Language struct {
	Name     string
	commands []string          // the best first
	ids      map[string]string // the protocol's name for each extension
	projects string            // other files that its servers read
	options  string            // JSON, for initialize
}

func languages() []Language {
	return []Language{
		{"Go", []string{"gopls"}, map[string]string{".go": "go"}, "go.mod go.sum go.work", `{"pullDiagnostics":true,"symbolScope":"workspace"}`},
		{"Python", []string{"pyright-langserver --stdio", "basedpyright-langserver --stdio", "pylsp"},
			map[string]string{".py": "python", ".pyi": "python"}, "pyproject.toml pyrightconfig.json", ""},
		{"TypeScript", []string{"typescript-language-server --stdio"}, map[string]string{
			".ts": "typescript", ".mts": "typescript", ".cts": "typescript", ".tsx": "typescriptreact",
			".js": "javascript", ".mjs": "javascript", ".cjs": "javascript", ".jsx": "javascriptreact",
		}, "tsconfig.json jsconfig.json package.json", ""},
		{"Rust", []string{"rust-analyzer"}, map[string]string{".rs": "rust"}, "Cargo.toml Cargo.lock", ""},
		{"C", []string{"clangd"}, map[string]string{
			".c": "c", ".h": "c", ".cc": "cpp", ".cpp": "cpp", ".cxx": "cpp", ".hh": "cpp", ".hpp": "cpp", ".hxx": "cpp",
		}, "compile_commands.json compile_flags.txt", ""},
	}
}

// LanguageOf returns the language of a file, by its name.
func LanguageOf(path string) (Language, error) {
	var names []string
	for _, language := range languages() {
		names = append(names, language.Name)
		if language.idOf(path) != "" {
			return language, nil
		}
	}
	return Language{}, fmt.Errorf("no language server reads %s; there are servers for source files in %s", filepath.Base(path), strings.Join(names, ", "))
}

func (l Language) idOf(path string) string { return l.ids[strings.ToLower(filepath.Ext(path))] }

func (l Language) reads(name string) bool {
	return l.idOf(name) != "" || slices.Contains(strings.Fields(l.projects), name)
}

// command prefers the project's own copy of a server to one on PATH.
func (l Language) command(root string) ([]string, error) {
	var names []string
	for _, command := range l.commands {
		argv := strings.Fields(command)
		names = append(names, argv[0])
		for _, candidate := range []string{filepath.Join(root, "node_modules", ".bin", argv[0]), filepath.Join(root, ".venv", "bin", argv[0]), argv[0]} {
			if path, err := exec.LookPath(candidate); err == nil {
				return append([]string{path}, argv[1:]...), nil
			}
		}
	}
	return nil, fmt.Errorf("no language server for %s is installed (%s); use search instead", l.Name, strings.Join(names, " or "))
}
