package workspace

import (
	"fmt"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
)

// Land is settings.land: how agents' commits reach the operator's branch.
type Land struct {
	// Branch replaces the one that the operator had when the team started.
	Branch string `json:"branch,omitempty"`
	// Check must succeed, in a sandbox, on the commit that would land.
	Check string `json:"check,omitempty"`
	// Keep lists untracked paths that stay from one check to the next.
	Keep []string `json:"keep,omitempty"`
	// Review is the agent, or the operator, who approves each landing.
	Review string `json:"review,omitempty"`
	// After runs on the host once the branch has moved.
	After string `json:"after,omitempty"`
	// Timeout bounds each of Check, After and a set-up command.
	Timeout string       `json:"timeout,omitempty"`
	Unknown jsonx.Object `json:",unknown"`
}

// Land reads settings.land. An unknown key is an error, since a misspelt one
// would let work land unchecked.
func (d Dir) Land() (Land, error) {
	config, err := d.Config()
	if err != nil {
		return Land{}, err
	}
	land := config.Settings.Land
	if len(land.Unknown) > 0 {
		keys := []string{"branch", "check", "keep", "review", "after", "timeout"}
		unknown := diag.Unknown("key", land.Unknown[0].Key, keys, "termlings-land(1) lists the keys")
		return land, fmt.Errorf("%s: settings.land: %w", d.ConfigPath(), unknown)
	}
	if land.Patience() <= 0 {
		return land, diag.Hint(fmt.Errorf("%s: settings.land.timeout: %q is not a length of time", d.ConfigPath(), land.Timeout), "write it as 90s, 45m or 2h")
	}
	return land, nil
}

// Patience returns Timeout, or its default.
func (l Land) Patience() time.Duration {
	if l.Timeout == "" {
		return 30 * time.Minute
	}
	patience, _ := time.ParseDuration(l.Timeout)
	return patience
}
