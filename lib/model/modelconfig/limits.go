package modelconfig

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"path/filepath"
	"reflect"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/xdg"
)

// Limits are what a service has said about one of its models.
type Limits struct {
	ContextWindow int      `json:"contextWindow"`
	Efforts       []string `json:"efforts,omitempty"`
}

// limitsPath leaves out the port, which a local server or a proxy may choose afresh.
func (m Model) limitsPath() string {
	host := ""
	if address, err := url.Parse(m.BaseURL); err == nil {
		host = address.Hostname()
	}
	sum := sha256.Sum256([]byte(m.Provider + " " + host + " " + m.Name))
	return filepath.Join(xdg.Cache(), "models", fmt.Sprintf("%x.json", sum[:8]))
}

// Remember has [Resolve] use limits in place of its guesses. They are a cache, so a
// failure to save them is ignored.
func (m Model) Remember(limits Limits) {
	if !reflect.DeepEqual(limits, m.remembered()) {
		disk.WriteJSON(m.limitsPath(), limits, disk.Disposable)
	}
}

func (m Model) remembered() (limits Limits) {
	if _, err := disk.Settings.ReadJSON(m.limitsPath(), &limits); err != nil {
		return Limits{}
	}
	return limits
}

// recall replaces what is guessed with what the service has said.
func (m *Model) recall() {
	limits := m.remembered()
	if m.GuessedWindow && limits.ContextWindow > 0 {
		m.ContextWindow = limits.ContextWindow
	}
	if m.GuessedEfforts && len(limits.Efforts) > 0 {
		m.Efforts = limits.Efforts
	}
}
