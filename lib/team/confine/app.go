package confine

import (
	"slices"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/workspace"
)

// ForApp returns the policy of one of a workspace's own apps. O.Dir is its store, and
// the only part of the project that it gets besides what o.Read names.
func ForApp(ws workspace.Dir, o sandbox.Options) (*sandbox.Policy, error) {
	file, err := ReadPolicyFile(ws)
	if err != nil {
		return nil, err
	}
	o.Type = file.For("").Type
	o.Own = true
	o.NoNetwork = len(o.Connect) == 0
	defaults, _, _ := defaultsFor(o)
	defaults.View = sandbox.View{}
	private := append(operatorsFiles(ws, ""), disk.Resolve(ws.Project()))
	defaults.Secrets = append(defaults.Secrets, private...)
	// PATH may lead into the project, where agents write. A home directory holds toolchains.
	private = slices.DeleteFunc(private, func(dir string) bool { return dir == disk.Resolve(xdg.Home()) })
	defaults.Tools = slices.DeleteFunc(defaults.Tools, func(path string) bool {
		return slices.ContainsFunc(private, func(dir string) bool { return within(dir, disk.Resolve(path)) })
	})
	return sandbox.NewPolicy(defaults, o)
}
