package gate

import (
	"os"
	"sync"
	"syscall"

	"termlings/lib/sys/jsonx"
)

// A served tool finds its Origin in this variable. On lifelineFD it asks for
// input, and the end of that stream means that its caller has gone.
const (
	originVariable = "TERMLINGS_CALL"
	lifelineFD     = 3
)

// An Origin says where a served call came from.
type Origin struct {
	// Dir is the caller's current folder, by its own word.
	Dir string `json:"dir"`
	Confinement
	// Terminal is whether the caller's standard input is one.
	Terminal bool `json:"terminal"`
}

// A Confinement is what a caller's sandbox was started with, which a served tool
// must not get round.
type Confinement struct {
	// Tree is the work tree, or "" if there is no sandbox.
	Tree      string   `json:"tree"`
	Hide      []string `json:"hide"`
	Protect   []string `json:"protect"`
	ReadOnly  bool     `json:"readOnly"`
	NoNetwork bool     `json:"noNetwork"`
	// Proxy is the control socket of its proxy, or "" if it has the host's network or none.
	Proxy string `json:"proxy"`
}

// Served returns the origin of the call that this process serves, or nil.
func Served() *Origin { return served() }

var served = sync.OnceValue(func() *Origin {
	origin := new(Origin)
	if encoded := os.Getenv(originVariable); encoded == "" || jsonx.Unmarshal([]byte(encoded), origin) != nil {
		return nil
	}
	os.Unsetenv(originVariable) // what this process starts serves nobody
	syscall.CloseOnExec(lifelineFD)
	go func() {
		for {
			if _, err := syscall.Read(lifelineFD, make([]byte, 1)); err != syscall.EINTR {
				syscall.Kill(os.Getpid(), syscall.SIGTERM)
				return
			}
		}
	}()
	return origin
})

// requestInput has the launcher ask the caller for its standard input.
func requestInput() { syscall.Write(lifelineFD, []byte{1}) }
