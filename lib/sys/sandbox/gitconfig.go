package sandbox

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
	"termlings/lib/sys/pattern"
)

// gitTimeout ends a git that a named pipe in .git would hold up for ever, and the sandbox with it.
const gitTimeout = 30 * time.Second

// hostGit is [Policy.hostGitOutput] for a command that is given -z.
func (p *Policy) hostGit(dir string, input []byte, args ...string) ([]string, error) {
	output, err := p.hostGitOutput(dir, input, args...)
	return git.Records(output), err
}

// hostGitOutput runs a git that confined code cannot have put on PATH.
func (p *Policy) hostGitOutput(dir string, input []byte, args ...string) (string, error) {
	return p.hostGitUntil(time.Now().Add(gitTimeout), dir, input, args...)
}

func (p *Policy) hostGitUntil(deadline time.Time, dir string, input []byte, args ...string) (string, error) {
	program, found := p.LookTrusted("git")
	if !found {
		return "", exec.ErrNotFound
	}
	// A partial clone would fetch, and grafts would let confined code rewrite the history.
	// Before 2.34, git passes over a ref to a missing object unless it is paranoid.
	env := []string{"GIT_ALLOW_PROTOCOL=none", "GIT_GRAFT_FILE=" + os.DevNull + "/none", "GIT_REF_PARANOIA=1"}
	plain := git.Repo{Dir: dir, Env: env}.Command(args...)
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, plain.Args[1:]...)
	cmd.Dir = plain.Dir
	cmd.Env = plain.Env
	cmd.Stdin = bytes.NewReader(input)
	output, _, err := disk.Limit(256 << 20).Run(cmd)
	return string(output), err
}

// inertKey matches the settings that git init, clone, branch and push -u write.
// None of them names a program.
const inertKey pattern.Regexp = `^(core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|sparsecheckout(cone)?)` +
	`|extensions\.(objectformat|refstorage)|user\.(name|email)|pull\.(rebase|ff)|lfs\.repositoryformatversion` +
	`|branch\..+\.(remote|merge|rebase|description|vscode-merge-base)|remote\..+\.(url|fetch|tagopt|promisor|partialclonefilter))$`

// compareConfig judges the change to a file, if that is a repository's
// configuration. It is harmless if it runs nothing, whoever made it. Otherwise kept
// is the old content with just those new keys that run nothing.
func (p *Policy) compareConfig(path string, before []byte, now file) (harmless bool, kept []byte) {
	if filepath.Base(path) != "config" || !strings.Contains(path, ".git/") {
		return false, before
	}
	return p.compareSettings(before, now, p.harmlessSetting)
}

func (p *Policy) compareSettings(before []byte, now file, isHarmless func(key, value string, oldKeys map[string]bool) bool) (harmless bool, kept []byte) {
	if !now.Mode.IsRegular() || now.Partial {
		return false, before
	}
	old, oldErr := p.parseConfig(before)
	settings, err := p.parseConfig(now.Content)
	if errors.Join(oldErr, err) != nil {
		return false, before
	}
	isOld, isSet := setOf(old), setOf(settings)
	oldKeys := map[string]bool{}
	harmless = true
	for _, setting := range old {
		key, _, _ := strings.Cut(setting, "\n")
		oldKeys[key] = true
		// A remote that could be removed could be added again, leading elsewhere.
		if !isSet[setting] && (!inertKey.Compiled().MatchString(key) || strings.HasSuffix(key, ".url")) {
			harmless = false
		}
	}
	kept = slices.Clone(before)
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "\n")
		switch {
		case isOld[setting]:
		case !isHarmless(key, value, oldKeys):
			harmless = false
		case !oldKeys[key]:
			// The old file may end without a line break.
			kept = append(kept, "\n"+git.ConfigText([][2]string{{key, value}})...)
		}
	}
	return harmless, kept
}

// parsedConfigs holds short ones by their text, since a test suite makes hundreds that are alike.
var parsedConfigs sync.Map

// parseConfig returns settings as git lists them: a key, a line break and a value.
func (p *Policy) parseConfig(text []byte) ([]string, error) {
	const longestKept = 1024
	if settings, found := parsedConfigs.Load(string(text)); found {
		return settings.([]string), nil
	}
	settings, err := p.hostGit("/", text, "config", "--file=-", "--no-includes", "--list", "-z")
	if err == nil && len(text) <= longestKept {
		parsedConfigs.Store(string(text), settings)
	}
	return settings, err
}

// harmlessSetting reports whether a new setting runs nothing. A push to a
// repository that confined code can write would run that repository's hooks.
func (p *Policy) harmlessSetting(key, value string, oldKeys map[string]bool) bool {
	switch {
	case !inertKey.Compiled().MatchString(key):
		return false
	case strings.HasSuffix(key, ".remote"):
		return value == "." || !strings.ContainsAny(value, "/:.") && !disk.Exists(filepath.Join(p.dir, value))
	case !strings.HasSuffix(key, ".url"):
		return true
	case oldKeys[key]:
		return false
	}
	path := strings.TrimPrefix(value, "file://")
	if filepath.IsAbs(path) {
		return !strings.Contains(path, "%") && p.trusts(path)
	}
	host, _, isRemote := strings.Cut(value, ":")
	return isRemote && !strings.Contains(host, "/") && !strings.Contains(value, "::") && !strings.HasPrefix(value, "file:")
}
