package mail

import (
	"os"
	"slices"

	"termlings/lib/sys/disk"
	"termlings/lib/team/launcher"
	"termlings/lib/team/workspace"
)

// Progress is how far an agent's launcher has got with its queue. It is disposable:
// the conversation itself shows which mail the model has.
type Progress struct {
	// Launcher is the process that wrote this.
	Launcher int `json:"launcher"`
	// Typed has the ids of the mail that has been typed and is not done. InHand are those
	// that the program has now, and Begun means that their turn has begun.
	Typed  []string `json:"typed,omitempty"`
	InHand []string `json:"inHand,omitempty"`
	Begun  bool     `json:"begun,omitempty"`
	// Unfinished is set from the beginning of a turn until one ends well.
	Unfinished bool `json:"unfinished,omitempty"`
	// Strikes weigh the failures of each message, by its id, and of the agent.
	Strikes map[string]int `json:"strikes,omitempty"`
	// Nudged is the task of which the agent has been reminded.
	Nudged string `json:"nudged,omitempty"`
	// Turns are the times at which automatic mail has started one since the team last got on.
	Turns []int64 `json:"turns,omitempty"`
}

// Strike adds to the strikes of a key.
func (p *Progress) Strike(key string, strikes int) {
	if p.Strikes == nil {
		p.Strikes = map[string]int{}
	}
	p.Strikes[key] += strikes
}

// Clear forgets the strikes of a key, and that it was typed.
func (p *Progress) Clear(key string) {
	delete(p.Strikes, key)
	p.Typed = slices.DeleteFunc(slices.Clone(p.Typed), func(id string) bool { return id == key })
}

func progressPath(ws workspace.Dir, slug string) (string, error) {
	return disk.Child(ws.Path("store", "progress"), slug, ".json")
}

// ReadProgress returns an agent's, which is zero if there is none that can be read.
func ReadProgress(ws workspace.Dir, slug string) (p Progress) {
	if path, err := progressPath(ws, slug); err == nil {
		disk.ReadJSON(path, &p)
	}
	return p
}

// WriteProgress stores this process's.
func WriteProgress(ws workspace.Dir, slug string, p Progress) error {
	path, err := progressPath(ws, slug)
	if err != nil {
		return err
	}
	p.Launcher = os.Getpid()
	return disk.WriteJSON(path, p, disk.Disposable)
}

// WatchPaths returns what to watch for changes to the mail that waits for an agent.
func WatchPaths(ws workspace.Dir, slug string) ([]string, error) {
	queue, err := QueuePath(ws, slug)
	progress, _ := progressPath(ws, slug)
	return []string{queue, progress}, err
}

// inHand returns the ids of the mail that the agent's program has now. With onlyBegun,
// mail counts once its turn has begun.
func inHand(ws workspace.Dir, slug string, onlyBegun bool) []string {
	p := ReadProgress(ws, slug)
	if len(p.InHand) == 0 || onlyBegun && !p.Begun {
		return nil
	}
	if pid, running := launcher.Running(ws, slug); !running || pid != p.Launcher && pid != 0 {
		return nil
	}
	return p.InHand
}
