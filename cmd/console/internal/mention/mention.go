// Package mention completes @files and $skills, and attaches them to a prompt.
package mention

import (
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"termlings/cmd/console/internal/widget"
	"termlings/lib/model/conversation"
	"termlings/lib/model/skills"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/text"
	"termlings/lib/sys/xdg"
)

const (
	mostFiles = 20_000
	listTime  = 300 * time.Millisecond // a key waits for the list
)

// A Completer offers the files and skills of a folder.
type Completer struct {
	Dir           string
	files, skills []widget.Choice
}

// Complete is for [widget.Editor.Complete]. Each new mention looks afresh.
func (c *Completer) Complete(before string) (start int, choices []widget.Choice) {
	start = len(strings.TrimRightFunc(before, func(r rune) bool { return !unicode.IsSpace(r) }))
	switch word := before[start:]; {
	case strings.HasPrefix(word, "$"):
		if word == "$" || c.skills == nil {
			c.skills = []widget.Choice{}
			for _, skill := range skillsIn(c.Dir) {
				c.skills = append(c.skills, widget.Choice{Value: "$" + skill.Slug + " ", Label: skill.Slug, Detail: text.Line(skill.Description)})
			}
		}
		// Only by its start, or Enter after $HOME would pick a skill.
		return start, slices.DeleteFunc(slices.Clone(c.skills), func(s widget.Choice) bool { return !strings.HasPrefix(s.Value, word) })
	case word == "@":
		c.files = nil
		return start, c.entries("")
	case strings.HasPrefix(word, "@"):
		choices = c.entries(word[1:])
		if len(choices) > 0 && strings.Contains(word, "/") {
			return start, choices
		} else if c.files == nil {
			c.files = listFiles(c.Dir)
		}
		for _, file := range widget.Filter(c.files, word[1:]) {
			if len(choices) < 200 && !slices.Contains(choices, file) {
				choices = append(choices, file)
			}
		}
	}
	return start, choices
}

// entries returns those of one folder that start as typed.
func (c *Completer) entries(typed string) (choices []widget.Choice) {
	folder, start := filepath.Split(typed)
	entries, _ := os.ReadDir(resolve(c.Dir, folder))
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, start) || name[0] == '.' && start == "" {
			continue
		} else if entry.IsDir() {
			choices = append(choices, fileChoice(folder+name+"/"))
		} else {
			choices = append(choices, fileChoice(folder+name))
		}
	}
	return choices
}

func fileChoice(path string) widget.Choice {
	switch {
	case strings.ContainsFunc(path, unicode.IsSpace):
		return widget.Choice{Value: `@"` + path + `" `, Label: path}
	case strings.HasSuffix(path, "/"):
		return widget.Choice{Value: "@" + path, Label: path}
	}
	return widget.Choice{Value: "@" + path + " ", Label: path}
}

// listFiles asks git, which knows what is ignored, and else walks the folder.
func listFiles(dir string) []widget.Choice {
	ctx, cancel := context.WithTimeout(context.Background(), listTime)
	defer cancel()
	files := []widget.Choice{}
	git := exec.CommandContext(ctx, "git", "-C", dir, "-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	listed, _, _ := disk.Document.Run(git)
	for path := range strings.SplitSeq(string(listed), "\x00") {
		if path != "" && len(files) < mostFiles {
			files = append(files, fileChoice(path))
		}
	}
	if len(files) > 0 {
		return files
	}
	fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil || len(files) == mostFiles:
			return fs.SkipAll
		case err != nil || path == ".":
		case !entry.IsDir():
			files = append(files, fileChoice(path))
		case entry.Name()[0] == '.' || entry.Name() == "node_modules":
			return fs.SkipDir
		}
		return nil
	})
	return files
}

func skillsIn(dir string) []skills.Skill {
	projects := []string{dir}
	if repo, found := gitdir.Find(dir); found && repo.Top != dir {
		projects = append(projects, repo.Top)
	}
	return skills.Find(skills.Conventional(projects...))
}

func resolve(dir, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(xdg.Home(), rest)
	} else if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Prompt returns a request as it was typed, then a link to each file and skill
// that it mentions. An image goes whole, if the agent takes images.
func Prompt(request, dir string, takesImages bool) ([]acp.Content, error) {
	prompt, seen := []acp.Content{acp.Text(request)}, map[string]bool{}
	known := sync.OnceValue(func() []skills.Skill { return skillsIn(dir) })
	for _, word := range mentions(request) {
		name, path := word[1:], ""
		if word[0] == '@' {
			path = resolve(dir, name)
			if !disk.Exists(path) {
				name = strings.TrimRightFunc(name, unicode.IsPunct)
				path = resolve(dir, name)
			}
		} else {
			name = strings.TrimRightFunc(name, unicode.IsPunct)
			if i := slices.IndexFunc(known(), func(s skills.Skill) bool { return s.Slug == name }); i >= 0 {
				name, path = "skill "+name, known()[i].Path
			}
		}
		if name == "" || seen[path] || !disk.Exists(path) {
			continue
		}
		content, err := attach(name, path, takesImages)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", word, err)
		}
		prompt = append(prompt, content)
		seen[path] = true
	}
	return prompt, nil
}

// mentions returns the words that start with @ or $, without their quotes.
func mentions(request string) (words []string) {
	for request = strings.TrimSpace(request); request != ""; request = strings.TrimSpace(request) {
		end := strings.IndexFunc(request, unicode.IsSpace)
		if end < 0 {
			end = len(request)
		}
		word, rest := request[:end], request[end:]
		if quoted, ok := strings.CutPrefix(request, `@"`); ok {
			if path, after, closed := strings.Cut(quoted, `"`); closed {
				word, rest = "@"+path, after
			}
		}
		request = rest
		if len(word) > 1 && (word[0] == '@' || word[0] == '$') {
			words = append(words, word)
		}
	}
	return words
}

func attach(name, path string, takesImages bool) (acp.Content, error) {
	if !takesImages || !slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(filepath.Ext(path))) {
		return acp.Content{Type: "resource_link", Name: name, URI: (&url.URL{Scheme: "file", Path: path}).String()}, nil
	}
	data, err := disk.Document.Read(path)
	if err != nil {
		return acp.Content{}, err
	}
	image, err := conversation.NewImage(data)
	return acp.Content{Type: "image", MimeType: image.MediaType, Data: image.Data}, err
}
