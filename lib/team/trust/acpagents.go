package trust

import (
	"cmp"
	"maps"
	"slices"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
)

// readSpawnAndAgents adds the ACP agents that spawn.json defines. Each of their keys is a grant.
func readSpawnAndAgents(path string, data []byte) (set, error) {
	found, err := readSpawn(path, data)
	var config struct {
		ACP map[string]jsonx.Object `json:"acp"`
	}
	err = cmp.Or(err, disk.DecodeJSON(path, data, &config))
	for _, name := range slices.Sorted(maps.Keys(config.ACP)) {
		for _, member := range config.ACP[name] {
			found.grant("", "acp "+name+"."+member.Key, elements(member.Value)...)
		}
	}
	return found, err
}
