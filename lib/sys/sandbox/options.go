// Package sandbox holds the one policy of what confined code may touch, checks
// paths against it for file tools, and has the operating system enforce it for
// commands. termlings-security(7) says what each backend achieves.
package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/hosts"
	"termlings/lib/sys/jsonx"
)

// Options are what a caller adds to the default policy. They are also the flags
// of sandbox-exec and the keys of a policy file.
type Options struct {
	Type string `json:"type,omitempty" cli:"type" choices:"auto,bwrap,landlock,seatbelt" help:"the backend"`
	Dir  string `json:"-" cli:"dir" help:"the work tree, in place of the current folder"`
	Grants
	Temp string `json:"-" cli:"temp" value:"DIR" help:"use this as the temporary folder, in place of a new one"`
	Home string `json:"-" cli:"home" value:"DIR" help:"use this as the home directory, in place of the work tree's own"`
	// Calls is the folder of the socket through which an agent's calls leave.
	Calls string `json:"-" cli:"calls" value:"DIR" help:"for launchers: the folder of the socket that serves the agent's calls"`
	// Own makes Dir count as [Defaults.Own], to probe for a clone that is not there yet.
	Own bool `json:"-"`
	// Given are variables for the command, whatever this process has.
	Given environ.Env `json:"-"`
	// Workspace is the one to show a view of, in place of the one found from Dir.
	Workspace string `json:"-"`
}

// Types are the names of all backends, on any system.
var Types = []string{"bwrap", "landlock", "seatbelt"}

// Grants are the options that people choose, wherever a sandbox is used.
type Grants struct {
	Write     []string `json:"write,omitempty" cli:"write" value:"PATH" help:"make this writable too"`
	Read      []string `json:"read,omitempty" cli:"read" value:"PATH" help:"make this readable too"`
	Protect   []string `json:"protect,omitempty" cli:"protect" value:"PATH" help:"keep this read-only"`
	Hide      []string `json:"hide,omitempty" cli:"hide" value:"PATH" help:"hide this"`
	Unset     []string `json:"unset,omitempty" cli:"unset" value:"NAME" help:"remove this variable; NAME* removes all that start so"`
	Keep      []string `json:"keep,omitempty" cli:"keep" value:"NAME" help:"pass this variable in; NAME* passes all that start so"`
	Connect   []string `json:"connect,omitempty" cli:"connectTo" value:"HOST" help:"reach this too: NAME, *.NAME or NAME:PORT; * opens everything"`
	NoNetwork bool     `json:"noNetwork,omitempty" cli:"noNetwork" help:"reach no host at all"`
	ReadOnly  bool     `json:"readOnly,omitempty" cli:"readOnly" help:"keep the work tree and the folders of --write read-only"`
}

// Args returns the flags that give sandbox-exec these options.
func (o Options) Args() []string {
	var args []string
	for _, flag := range [][2]string{{"type", o.Type}, {"dir", o.Dir}, {"temp", o.Temp}, {"home", o.Home}, {"calls", o.Calls}} {
		if flag[1] != "" {
			args = append(args, "--"+flag[0]+"="+flag[1])
		}
	}
	return append(args, o.Grants.Args()...)
}

// Args returns the flags that stand for these grants.
func (o Grants) Args() (args []string) {
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				args = append(args, "--"+flag+"="+value)
			}
		}
	}
	add("write", o.Write...)
	add("read", o.Read...)
	add("protect", o.Protect...)
	add("hide", o.Hide...)
	add("unset", o.Unset...)
	add("keep", o.Keep...)
	add("connect-to", o.Connect...)
	if o.ReadOnly {
		args = append(args, "--read-only")
	}
	if o.NoNetwork {
		args = append(args, "--no-network")
	}
	return args
}

// Plus returns o with the lists of more added, and with more's single values
// where o has none.
func (o Options) Plus(more Options) Options {
	o.Type = cmp.Or(o.Type, more.Type)
	o.Dir = cmp.Or(o.Dir, more.Dir)
	o.Temp = cmp.Or(o.Temp, more.Temp)
	o.Home = cmp.Or(o.Home, more.Home)
	o.Calls = cmp.Or(o.Calls, more.Calls)
	o.Workspace = cmp.Or(o.Workspace, more.Workspace)
	o.Given = more.Given.Plus(o.Given)
	o.Write = slices.Concat(o.Write, more.Write)
	o.Read = slices.Concat(o.Read, more.Read)
	o.Protect = slices.Concat(o.Protect, more.Protect)
	o.Hide = slices.Concat(o.Hide, more.Hide)
	o.Unset = slices.Concat(o.Unset, more.Unset)
	o.Keep = slices.Concat(o.Keep, more.Keep)
	o.Connect = slices.Concat(o.Connect, more.Connect)
	o.NoNetwork = o.NoNetwork || more.NoNetwork
	o.ReadOnly = o.ReadOnly || more.ReadOnly
	return o
}

// Settings are Options as a file holds them.
type Settings struct {
	Options
	Unknown jsonx.Object `json:",unknown"`
}

// Checked returns the options. An unknown key is an error, since a misspelt one
// would leave something open. The message also offers moreKeys.
func (s Settings) Checked(moreKeys ...string) (Options, error) {
	keys := append([]string{"type", "write", "read", "protect", "hide", "unset", "keep", "connect", "noNetwork", "readOnly"}, moreKeys...)
	if len(s.Unknown) > 0 {
		return Options{}, diag.Unknown("key", s.Unknown[0].Key, keys, "the keys are: "+strings.Join(keys, ", "))
	}
	types := append([]string{"auto"}, Types...)
	s.Type = strings.ToLower(s.Type)
	if s.Type != "" && !slices.Contains(types, s.Type) {
		return Options{}, diag.Unknown("type", s.Type, types, "the types are: "+strings.Join(types, ", "))
	}
	return s.Options, s.checkHosts()
}

func (o Grants) checkHosts() error {
	for _, entry := range o.Connect {
		if err := hosts.Check(entry); err != nil {
			return err
		}
	}
	return nil
}

// ReadOptions reads a file of [Settings].
func ReadOptions(path string) (o Options, found bool, err error) {
	var settings Settings
	if found, err = disk.Settings.ReadJSON(path, &settings); err != nil {
		return o, found, err
	}
	if o, err = settings.Checked(); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return o, found, err
}

// insideVariable holds the backend's name in an agent's sandbox.
const insideVariable = "TERMLINGS_SANDBOX"

// Inside reports whether this process runs within an agent's sandbox.
func Inside() bool { return os.Getenv(insideVariable) != "" }
