package tty

import (
	"encoding/base64"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// Copy puts s on the clipboard. It asks the terminal, which works over ssh too, and
// since many terminals refuse, also a program of this computer's desktop.
func Copy(s string) {
	os.Stdout.WriteString("\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte(s)) + "\a")
	var argv []string
	switch {
	case runtime.GOOS == "darwin":
		argv = []string{"pbcopy"}
	case os.Getenv("WAYLAND_DISPLAY") != "":
		argv = []string{"wl-copy"}
	case os.Getenv("DISPLAY") != "":
		argv = []string{"xclip", "-selection", "clipboard"}
	case os.Getenv("TMUX") != "":
		argv = []string{"tmux", "load-buffer", "-w", "-"}
	default:
		return
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin = strings.NewReader(s)
	go cmd.Run() // if it is missing, the terminal may still have done it
}
