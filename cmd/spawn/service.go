package main

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/text"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/gate"
)

// printService prints what has the system start the team after a reboot. It holds PATH
// and no other variable, since such files are readable and get copied about.
func printService(c *gate.Call) error {
	// The name on PATH outlasts an upgrade that moves the tools.
	program, err := exec.LookPath("termlings")
	if err != nil || disk.Resolve(program) != disk.Resolve(filepath.Join(libexec.Dir(), "termlings")) {
		program = filepath.Join(libexec.Dir(), "termlings")
	}
	s := service{name: "termlings-" + cmp.Or(text.Slug(filepath.Base(c.WS.Project()), ""), "team"), program: xdg.Absolute(program), dir: c.WS.Project(), path: os.Getenv("PATH")}
	if strings.ContainsFunc(s.program+s.dir+s.path, text.IsControl) {
		return diag.Hint(errors.New("the project's path, or PATH, holds a control character"), "rename that directory")
	}
	content, next := s.systemd()
	if runtime.GOOS == "darwin" {
		content, next = s.launchd()
	}
	defer diag.Notef("%s", next)
	return c.Print(struct {
		Name    string `json:"name"`
		Content string `json:"content"`
	}{s.name, content}, func() { c.Write([]byte(content)) })
}

type service struct{ name, program, dir, path string }

func (s service) systemd() (content, next string) {
	literal := strings.NewReplacer("%", "%%").Replace
	quoted := func(word string) string {
		return `"` + literal(strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word)) + `"`
	}
	// The launchers outlive spawn, and an agent that does not start must not take the others with it.
	return fmt.Sprintf(`[Unit]
Description=The termlings team in %[1]s

[Service]
Type=oneshot
RemainAfterExit=yes
WorkingDirectory=%[1]s
Environment=%[2]s
ExecStart=-%[3]s spawn --all
ExecStop=%[3]s stop --all

[Install]
WantedBy=default.target
`, literal(s.dir), quoted("PATH="+s.path), quoted(s.program)),
		fmt.Sprintf("save this as ~/.config/systemd/user/%s.service, then run: systemctl --user enable %[1]s && loginctl enable-linger", s.name)
}

func (s service) launchd() (content, next string) {
	return fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key><string>%s</string>
	<key>ProgramArguments</key><array><string>%s</string><string>spawn</string><string>--all</string></array>
	<key>WorkingDirectory</key><string>%s</string>
	<key>EnvironmentVariables</key><dict><key>PATH</key><string>%s</string></dict>
	<key>RunAtLoad</key><true/>
	<key>AbandonProcessGroup</key><true/>
</dict>
</plist>
`, s.name, html.EscapeString(s.program), html.EscapeString(s.dir), html.EscapeString(s.path)),
		fmt.Sprintf("save this as ~/Library/LaunchAgents/%s.plist; it runs at your next login", s.name)
}
