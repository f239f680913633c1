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
	"termlings/lib/sys/jsonx"
)

// Options are what a caller adds to the default policy. They are also the flags
// of sandbox-exec and the keys of a policy file.
type Options struct {
	Type      string   `json:"type,omitempty" cli:"type" choices:"auto,bwrap,landlock,seatbelt" help:"the backend"`
	Dir       string   `json:"-" cli:"dir" help:"the work tree, in place of the current folder"`
	Write     []string `json:"write,omitempty" cli:"write" value:"DIR" help:"make this writable too"`
	Read      []string `json:"read,omitempty" cli:"read" value:"PATH" help:"show this, though it is in /tmp or hidden by default"`
	Protect   []string `json:"protect,omitempty" cli:"protect" value:"PATH" help:"keep this read-only"`
	Hide      []string `json:"hide,omitempty" cli:"hide" value:"PATH" help:"hide this"`
	Unset     []string `json:"unset,omitempty" cli:"unset" value:"NAME" help:"remove this variable; NAME* removes all that start so"`
	Keep      []string `json:"keep,omitempty" cli:"keep" value:"NAME" help:"keep this variable, whatever would remove it"`
	NoNetwork bool     `json:"noNetwork,omitempty" cli:"noNetwork" help:"cut off the network, the host's loopback included"`
	ReadOnly  bool     `json:"readOnly,omitempty" cli:"readOnly" help:"keep the work tree and the folders of --write read-only"`
	Temp      string   `json:"-" cli:"temp" value:"DIR" help:"use this as the temporary folder, in place of a new one"`
	// Calls is the folder of the socket through which an agent's calls leave.
	Calls string `json:"-" cli:"calls" value:"DIR" help:"for launchers: the folder of the socket that serves the agent's calls"`
	// Workspace is the one to show a view of, in place of the one found from Dir.
	Workspace string `json:"-"`
}

// Args returns the flags that give sandbox-exec these options.
func (o Options) Args() (args []string) {
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				args = append(args, "--"+flag+"="+value)
			}
		}
	}
	add("type", o.Type)
	add("dir", o.Dir)
	add("write", o.Write...)
	add("read", o.Read...)
	add("protect", o.Protect...)
	add("hide", o.Hide...)
	add("unset", o.Unset...)
	add("keep", o.Keep...)
	add("temp", o.Temp)
	add("calls", o.Calls)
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
	return Options{
		Type: cmp.Or(o.Type, more.Type), Dir: cmp.Or(o.Dir, more.Dir), Temp: cmp.Or(o.Temp, more.Temp), Calls: cmp.Or(o.Calls, more.Calls),
		Workspace: cmp.Or(o.Workspace, more.Workspace),
		Write:     slices.Concat(o.Write, more.Write), Read: slices.Concat(o.Read, more.Read),
		Protect: slices.Concat(o.Protect, more.Protect), Hide: slices.Concat(o.Hide, more.Hide),
		Unset: slices.Concat(o.Unset, more.Unset), Keep: slices.Concat(o.Keep, more.Keep), NoNetwork: o.NoNetwork || more.NoNetwork,
		ReadOnly: o.ReadOnly || more.ReadOnly,
	}
}

// ReadOptions reads a policy file. An unknown key is an error, since a misspelt
// one would leave something open.
func ReadOptions(path string) (o Options, found bool, err error) {
	var file struct {
		Options
		Unknown jsonx.Object `json:",unknown"`
	}
	if found, err = disk.ReadJSON(path, &file); err != nil {
		return o, found, err
	}
	keys := []string{"type", "write", "read", "protect", "hide", "unset", "keep", "noNetwork", "readOnly"}
	if len(file.Unknown) > 0 {
		return o, true, fmt.Errorf("%s: %w", path, diag.Unknown("key", file.Unknown[0].Key, keys, "the keys are: "+strings.Join(keys, ", ")))
	}
	types := []string{"auto", "bwrap", "landlock", "seatbelt"}
	file.Type = strings.ToLower(file.Type)
	if file.Type != "" && !slices.Contains(types, file.Type) {
		return o, true, fmt.Errorf("%s: %w", path, diag.Unknown("type", file.Type, types, "the types are: "+strings.Join(types, ", ")))
	}
	return file.Options, found, nil
}

// insideVariable holds the backend's name in an agent's sandbox.
const insideVariable = "TERMLINGS_SANDBOX"

// Inside reports whether this process runs within an agent's sandbox.
func Inside() bool { return os.Getenv(insideVariable) != "" }
