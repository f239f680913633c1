package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"termlings/lib/app/records"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/activity"
	"termlings/lib/team/gate"
)

type qmdOutput struct {
	OK     bool   `json:"ok"`
	Stdout string `json:"stdout"`
	Stderr string `json:"stderr"`
}

func hasQMD() bool {
	_, err := exec.LookPath("qmd")
	return err == nil
}

// qmd runs in the store, where no agent can plant settings for it.
func qmd(c *gate.Call, args ...string) qmdOutput {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Minute)
	defer cancel()
	// In qmd's one default index, a query would find other workspaces' notes.
	index := fmt.Sprintf("termlings-%.6x", sha256.Sum256([]byte(storePath(c.WS))))
	cmd := exec.CommandContext(ctx, "qmd", append([]string{"--index", index}, args...)...)
	cmd.Dir = storePath(c.WS)
	cmd.WaitDelay = time.Second
	var stdout, stderr []byte
	err := os.MkdirAll(cmd.Dir, 0o777)
	if err == nil {
		stdout, stderr, err = disk.Document.Run(cmd)
	}
	if err != nil && len(stderr) == 0 {
		stderr = []byte(err.Error())
	}
	return qmdOutput{err == nil, string(stdout), string(stderr)}
}

func qmdStatus(c *gate.Call, _ cli.None) error {
	status := struct {
		Available  bool   `json:"available"`
		Command    string `json:"command"`
		ExportRoot string `json:"exportRoot"`
		Details    string `json:"details,omitempty"`
	}{hasQMD(), "qmd", storePath(c.WS, "qmd"), "qmd is not installed; 'termlings memory search' needs nothing"}
	if status.Available {
		out := qmd(c, "status")
		status.Available = out.OK
		status.Details = strings.TrimSpace(out.Stdout + out.Stderr)
	}
	return c.Done(status, "%s", status.Details)
}

type syncInput struct {
	Embed bool `cli:"embed" help:"also have qmd compute embeddings"`
}

type syncResult struct {
	Available  bool     `json:"available"`
	ExportRoot string   `json:"exportRoot"`
	Files      []string `json:"exportedFiles"`
	Registered []string `json:"registeredCollections"`
	Errors     []string `json:"errors"`
}

func qmdSync(c *gate.Call, in syncInput) error {
	r := syncResult{Available: hasQMD(), ExportRoot: storePath(c.WS, "qmd")}
	exported, err := r.export(c)
	if err != nil {
		return err
	}
	run := func(args ...string) bool {
		out := qmd(c, args...)
		// After the first sync, qmd knows the collection and only has to read it again.
		if !out.OK && !strings.Contains(out.Stdout+out.Stderr, "already exists") {
			r.Errors = append(r.Errors, fmt.Sprintf("qmd %s: %s", args[0], text.Line(out.Stderr)))
			return false
		}
		return true
	}
	if r.Available {
		r.Registered = slices.DeleteFunc(exported, func(id string) bool { return !run("collection", "add", filepath.Join(r.ExportRoot, id), "--name", id) })
		if run("update") && in.Embed {
			run("embed")
		}
	}
	activity.Log(c.WS, c.Caller, activity.Entry{App: "memory", Kind: "qmd.sync", Text: "exported " + text.Count(len(r.Files), "note"), Meta: struct {
		Registered []string `json:"registeredCollections"`
		Files      int      `json:"exportedFiles"`
		Embed      bool     `json:"embed"`
	}{r.Registered, len(r.Files), in.Embed}})
	err = c.Done(r, "exported %s to %s; qmd has %s", text.Count(len(r.Files), "note"), r.ExportRoot, text.Count(len(r.Registered), "collection"))
	if len(r.Errors) > 0 {
		return errors.New(strings.Join(r.Errors, "; "))
	}
	return err
}

// export writes every note afresh, so that deleted ones go, and returns the
// collections that have any.
func (r *syncResult) export(c *gate.Call) (collections []string, err error) {
	lock, err := disk.Acquire(r.ExportRoot)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	all, err := readAll(c.WS, "")
	if err = errors.Join(err, os.RemoveAll(r.ExportRoot)); err != nil {
		return nil, err
	}
	for _, m := range all {
		id := records.Slug(m.Collection, slugLength)
		path := filepath.Join(r.ExportRoot, id, records.Slug(m.Slug, slugLength)+".md")
		if disk.Exists(path) { // slugs are not unique
			path = strings.TrimSuffix(path, ".md") + "-" + records.Slug(m.ID, slugLength) + ".md"
		}
		if err := disk.Write(path, m.markdown(), disk.Disposable); err != nil {
			return nil, err
		}
		r.Files = append(r.Files, path)
		collections = append(collections, id)
	}
	return slices.Compact(collections), nil
}

func (m memory) markdown() []byte {
	out := []byte("---\n")
	for _, field := range [][2]string{{"id", m.ID}, {"collection", m.Collection}, {"slug", m.Slug}, {"createdBy", m.CreatedBy}, {"title", m.Title}, {"tags", strings.Join(m.Tags, ", ")}} {
		if field[1] != "" {
			out = fmt.Appendf(out, "%s: %s\n", field[0], jsonx.Quote(field[1]))
		}
	}
	return fmt.Appendf(out, "---\n\n%s\n", m.Text)
}

type queryInput struct {
	Query      string `cli:"query,rest,required" help:"what to look for"`
	Collection string `cli:"collection" help:"only this collection"`
	Limit      int    `cli:"limit" min:"1" help:"how many to show; without it, 10, and --json gives all"`
	All        bool   `cli:"all" help:"show every match"`
}

// qmdQuery names our collections, since qmd's index may also hold the
// operator's own files.
func qmdQuery(c *gate.Call, in queryInput) error {
	if !hasQMD() {
		return diag.Hint(errors.New("qmd is not installed"), "'termlings memory search' needs nothing")
	}
	exported, err := disk.Folders(storePath(c.WS, "qmd"))
	if in.Collection != "" {
		exported = slices.DeleteFunc(exported, func(id string) bool { return id != records.Slug(in.Collection, slugLength) })
	}
	if err != nil || len(exported) == 0 {
		return diag.Hint(errors.Join(errors.New("no such notes have been given to qmd"), err), "run 'termlings memory qmd sync'")
	}
	args := []string{"query", strings.TrimLeft(in.Query, "- "), "--json"}
	if in.Limit == 0 && (in.All || c.JSON) {
		args = append(args, "--all")
	} else {
		args = append(args, "-n", strconv.Itoa(cmp.Or(in.Limit, 10)))
	}
	for _, id := range exported {
		args = append(args, "-c", id)
	}
	out := qmd(c, args...)
	if err := c.Print(out, func() { c.Printf("%s", out.Stdout) }); err != nil || out.OK {
		return err
	}
	return fmt.Errorf("qmd: %s", text.Line(out.Stderr))
}
