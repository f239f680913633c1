package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"termlings/lib/app/records"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
)

// check comes before anything is spent. A misspelt budget or condition would let
// a run pass that should fail.
func (t task) check() error {
	unknown := func(what, name string, known ...string) error {
		return diag.Unknown(what, name, known, "there are: "+strings.Join(known, ", "))
	}
	types := []string{"script", "file", "json", "manual"}
	switch v, b := t.Verification, t.Budgets; {
	case len(b.Unknown) > 0:
		return unknown("budget", b.Unknown[0].Key, "maxMinutes", "maxTotalTokens")
	case b.MaxMinutes < 0 || b.MaxTotalTokens < 0:
		return errors.New("a budget is below 0")
	case len(v.Unknown) > 0:
		return unknown("key of a verification", v.Unknown[0].Key, "type", "command", "path", "requiredPaths", "contains")
	case !slices.Contains(types, v.Type):
		return unknown("type of verification", v.Type, types...)
	case v.Type == "script" && strings.TrimSpace(v.Command) == "":
		return errors.New("its verification has no command")
	case v.Type == "file" && v.Path == "":
		return errors.New("its verification has no path")
	}
	return nil
}

// verify goes by what the run left behind, never by what it says of itself.
func (t *trial) verify(ctx context.Context) verdict {
	v := t.task.Verification
	var details any
	var err error
	switch v.Type {
	case "script":
		details, err = t.verifyScript(ctx, v)
	case "file":
		details, err = t.verifyFile(v)
	case "json":
		details, err = t.verifyJSON(v)
	default:
		err = errors.New("a person must judge it")
	}
	result := verdict{Verified: true, Type: v.Type, Score: 1, Summary: "verified"}
	result.Details, _ = jsonx.Marshal(details)
	if err != nil {
		result.Verified = false
		result.Score = 0
		result.Summary = err.Error()
	}
	return result
}

func (t *trial) read(name string) (string, error) {
	if !strings.HasPrefix(name, "/") {
		name = t.path(name)
	}
	data, err := disk.Read(name)
	return text.Lossy(string(data)), err // it is a program's output
}

type scriptDetails struct {
	ExitCode int    `json:"exitCode"`
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
}

func (t *trial) verifyScript(ctx context.Context, v verification) (d scriptDetails, err error) {
	const stdout, stderr, kept = "artifacts/verify-stdout.log", "artifacts/verify-stderr.log", 4000
	ctx, cancel := context.WithTimeout(ctx, 30*time.Minute)
	defer cancel()
	if d.ExitCode, err = t.execute(ctx, t.shell(v.Command), t.env, stdout, stderr); err == nil && d.ExitCode != 0 {
		err = fmt.Errorf("its verification exited with status %d", d.ExitCode)
	}
	d.Stdout, _ = t.read(stdout)
	d.Stderr, _ = t.read(stderr)
	d.Stdout = records.Excerpt(d.Stdout, kept)
	d.Stderr = records.Excerpt(d.Stderr, kept)
	return d, cmp.Or(ctx.Err(), err)
}

type fileDetails struct {
	Path     string `json:"path"`
	Exists   bool   `json:"exists"`
	Contains bool   `json:"contains"`
}

func (t *trial) verifyFile(v verification) (fileDetails, error) {
	content, err := t.read(v.Path)
	d := fileDetails{v.Path, err == nil, err == nil && strings.Contains(content, v.Contains)}
	if err == nil && !d.Contains {
		err = fmt.Errorf("%s lacks %q", v.Path, v.Contains)
	}
	return d, err
}

type jsonDetails struct {
	Path       string   `json:"path,omitempty"`
	ParseError string   `json:"parseError,omitempty"`
	Missing    []string `json:"missingPaths"`
}

func (t *trial) verifyJSON(v verification) (jsonDetails, error) {
	d := jsonDetails{Path: v.Path}
	var value json.RawMessage
	content, err := t.read(cmp.Or(v.Path, t.run.Artifacts.Stdout))
	if err = cmp.Or(err, jsonx.Unmarshal([]byte(content), &value)); err != nil {
		d.ParseError = err.Error()
		return d, err
	}
	var object jsonx.Object
	jsonx.Unmarshal(value, &object) // anything else has no paths
	d.Missing = slices.DeleteFunc(slices.Clone(v.RequiredPaths), func(path string) bool { return object.Lookup(strings.Split(path, ".")) != nil })
	if len(d.Missing) > 0 {
		return d, fmt.Errorf("its JSON lacks %s", strings.Join(d.Missing, ", "))
	}
	return d, nil
}
