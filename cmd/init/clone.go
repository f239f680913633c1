package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
)

func isGitURL(s string) bool {
	return slices.ContainsFunc([]string{"git+", "https://", "ssh://", "git@", "file://"}, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// clone fetches one commit of URL or URL#REF into the empty folder dir.
func clone(template, dir string) error {
	url, ref, _ := strings.Cut(strings.TrimPrefix(template, "git+"), "#")
	if url == "" || url[0] == '-' {
		return diag.Hint(fmt.Errorf("%q is not a git URL", template), "write it as https://HOST/REPO or file:///PATH, with #BRANCH if need be")
	}
	args := []string{"clone", "--quiet", "--depth=1"}
	if ref != "" {
		args = append(args, "--branch="+ref)
	}
	// Caught, so that the caller can remove dir.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	git := exec.CommandContext(ctx, "git", append(args, "--", url, dir)...)
	git.Env = cloneEnviron()
	git.WaitDelay = time.Second
	_, complaint, err := disk.Document.Run(git)
	switch {
	case ctx.Err() != nil:
		return errors.New("cancelled")
	case errors.Is(err, exec.ErrNotFound):
		return diag.Hint(errors.New("git is not on PATH"), "install it, or use a built-in template")
	case err != nil && !errors.Is(err, exec.ErrWaitDelay): // an ssh master may outlive git
		return diag.Hint(fmt.Errorf("clone the template: %s", cmp.Or(strings.TrimSpace(string(complaint)), err.Error())),
			"nothing was written; check the URL, and that 'git clone' can reach it")
	}
	return nil
}

// cloneEnviron keeps git away from the repository of a hook that runs us, and
// from transports that run a command.
func cloneEnviron() environ.Env {
	env := environ.Env(os.Environ()).Without(func(key string) bool {
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"}, key)
	})
	if env.Get("GIT_ALLOW_PROTOCOL") == "" {
		env = env.With("GIT_ALLOW_PROTOCOL", "file:git:http:https:ssh")
	}
	if !cli.Interactive() {
		env = env.With("GIT_TERMINAL_PROMPT", "0")
	}
	return env
}
