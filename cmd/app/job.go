package main

import (
	"bytes"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"termlings/lib/model/modelconfig"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
	"termlings/lib/team/apps"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
	"termlings/lib/team/gateway"
	"termlings/lib/team/trust"
	"termlings/lib/team/workspace"
)

const (
	mostOutput = 16 << 20
	// A shorter value is no secret, and would be found in ordinary words.
	shortestKey = 8
)

// A job is one run of a command in an app's sandbox.
type job struct {
	sandbox.Options
	argv  []string
	input []byte
}

// run returns the standard output, which is nil if there is none to show. Nothing of an
// app runs by any other way, so this is where trust is required.
func (j job) run(c *gate.Call, m apps.Manifest) ([]byte, error) {
	if err := trust.EnsureApp(c.WS, m); err != nil {
		return nil, err
	}
	keys, err := keysOf(c.WS, m)
	if err != nil {
		return nil, err
	}
	policy, err := j.policy(c.WS, m, keys)
	if err != nil {
		return nil, err
	}
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	command := sandbox.Command{Argv: j.argv, Strict: true, Signals: killing(signals)}
	if len(m.Hosts) > 0 {
		config := gateway.Config{Rules: gateway.Rules{Workspace: c.WS, Fixed: m.Hosts}, App: m.ID, Dir: policy.Dir()}
		exit := gateway.New(config, "", func(line string) { diag.Notef("%s", withoutKeys([]byte(line), keys)) })
		defer exit.Close()
		command.Gateway = exit
	}
	status, out, said, err := capture(policy, command, j.input)
	if err != nil {
		return nil, err
	}
	if len(out) > mostOutput || len(said) > mostOutput {
		return nil, fmt.Errorf("the program printed more than the limit of %d MiB", mostOutput>>20)
	}
	os.Stderr.WriteString(text.Safe(string(withoutKeys(said, keys))))
	if status == 0 {
		return append([]byte{}, withoutKeys(out, keys)...), nil
	}
	if len(out) == 0 {
		out = nil
	}
	err = fmt.Errorf("the %s app failed with exit status %d", m.ID, status)
	unset := slices.DeleteFunc(slices.Clone(m.Env), func(pattern string) bool { return len(keys.Only([]string{pattern})) > 0 })
	if len(unset) > 0 {
		err = diag.Hint(err, "it has no value for %s; the operator sets keys in .termlings/.env", strings.Join(unset, ", "))
	}
	return withoutKeys(out, keys), err
}

// killing passes signals on, and ends a program that outlasts the first.
func killing(received <-chan os.Signal) <-chan os.Signal {
	const grace = time.Second
	passed := make(chan os.Signal, 2)
	go func() {
		passed <- <-received
		time.Sleep(grace)
		passed <- syscall.SIGKILL
	}()
	return passed
}

// keysOf leaves out the keys of models, whatever the user's settings call them.
func keysOf(ws workspace.Dir, m apps.Manifest) (environ.Env, error) {
	env, err := ws.Environ()
	ofModels := modelconfig.KeyVariables()
	return env.Only(m.Env).Without(func(key string) bool { return slices.Contains(ofModels, key) }), err
}

func (j job) policy(ws workspace.Dir, m apps.Manifest, keys environ.Env) (*sandbox.Policy, error) {
	// A launcher's environment holds what it gives to its agent, which is not the app's.
	for _, key := range environ.Env(os.Environ()).Keys() {
		if len(confine.WithoutGiven(environ.Env{key + "="})) == 0 {
			os.Unsetenv(key)
		}
	}
	j.Dir = ws.Path(m.Store())
	if err := os.MkdirAll(j.Dir, 0o777); err != nil {
		return nil, err
	}
	if info, err := os.Lstat(j.Dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s must be a folder, and not a symbolic link", j.Dir)
	}
	j.Read = append(j.Read, m.Dir)
	j.Connect = m.Hosts
	j.Given = keys.Plus(j.Given).With("TERMLINGS_APP_DIR", m.Dir)
	return confine.ForApp(ws, j.Options)
}

// capture runs a command on pipes, so that it never has the caller's terminal.
func capture(policy *sandbox.Policy, command sandbox.Command, input []byte) (status int, out, said []byte, err error) {
	var ours [3]*os.File
	for i := range ours {
		r, w, err := os.Pipe()
		if err != nil {
			return 0, nil, nil, err
		}
		if i == 0 {
			r, w = w, r
		}
		ours[i], command.Streams[i] = r, w
	}
	read := func(file *os.File) []byte {
		defer file.Close()
		data, _ := io.ReadAll(io.LimitReader(file, mostOutput+1))
		return data
	}
	var copying sync.WaitGroup
	copying.Go(func() {
		ours[0].Write(input) // a program need not read it
		ours[0].Close()
	})
	copying.Go(func() { out = read(ours[1]) })
	copying.Go(func() { said = read(ours[2]) })
	status, err = policy.Run(command)
	for _, theirs := range command.Streams {
		theirs.Close()
	}
	copying.Wait()
	return status, out, said, err
}

// withoutKeys puts a key's name in place of its value, which a failed request or a
// trace would otherwise show to the agent. The longest goes first, as it may hold another.
func withoutKeys(data []byte, keys environ.Env) []byte {
	names := keys.Keys()
	slices.SortStableFunc(names, func(a, b string) int { return len(keys.Get(b)) - len(keys.Get(a)) })
	for _, name := range names {
		value := keys.Get(name)
		quoted := jsonx.Quote(value)
		for _, form := range [][]byte{[]byte(value), quoted[1 : len(quoted)-1], []byte(url.QueryEscape(value))} {
			if len(value) >= shortestKey && bytes.Contains(data, form) {
				data = bytes.ReplaceAll(data, form, []byte("["+name+"]"))
			}
		}
	}
	return data
}
