package main

import (
	"cmp"
	"errors"
	"os"
	"runtime"
	"slices"
	"time"

	"termlings/cmd/browser/internal/holder"
	"termlings/cmd/browser/internal/page"
	"termlings/cmd/browser/internal/store"
	"termlings/lib/app/browser"
	"termlings/lib/proto/cdp"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
)

func initialize(c *call, _ cli.None) error {
	config, err := store.ReadConfig(c.WS)
	if err != nil {
		return err
	}
	profile, err := store.Init(c.WS, config, false)
	if err != nil {
		return err
	}
	if _, err := holder.Program(c.WS, config); err != nil {
		diag.Warnf("%v; %s", err, diag.HintOf(err))
	}
	return c.Done(profile, "settings are in %s, and logins will be kept in %s", store.ConfigPath(c.WS), profile.Location)
}

type startInput struct {
	Headed   bool `cli:"headed" help:"with a window; the default where there is a display"`
	Headless bool `cli:"headless" help:"without one"`
}

func hasDisplay() bool {
	return os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "" || runtime.GOOS == "darwin" && os.Getenv("SSH_CONNECTION") == ""
}

func (in startInput) headed() (bool, error) {
	switch {
	case in.Headed && in.Headless:
		return false, errors.New("give --headed or --headless, not both")
	case in.Headed && !hasDisplay() && runtime.GOOS != "darwin":
		return false, diag.Hint(errors.New("there is no display for a window"), "set DISPLAY or WAYLAND_DISPLAY, or leave out --headed")
	}
	return in.Headed || !in.Headless && hasDisplay(), nil
}

func (c *call) launch(config store.Config, headed bool) (started bool, err error) {
	if !browser.Running(c.WS) {
		if _, err := holder.Program(c.WS, config); err != nil {
			return false, err
		}
	}
	if started, err = holder.Start(c.WS, headed); started && err == nil && !cdp.Sandboxed() {
		diag.Notef("pages run without the browser's own sandbox; see termlings-browser(1)")
	}
	return started, err
}

func start(c *call, in startInput) error {
	headed, flagErr := in.headed()
	config, err := store.ReadConfig(c.WS)
	if err = cmp.Or(c.checkNetwork(), flagErr, err); err != nil {
		return err
	}
	started, err := c.launch(config, headed)
	if err != nil {
		return err
	}
	s, err := c.state()
	switch {
	case err != nil:
		return err
	case started:
		return c.Done(s.Process, "started the browser %s", manner(s.Process))
	case (in.Headed || in.Headless) && s.Process.Headed != headed:
		return diag.Hint(errors.New("the browser is already running "+manner(s.Process)), "'termlings browser stop' closes it, and everyone's tabs")
	}
	return c.Done(s.Process, "the browser is already running %s", manner(s.Process))
}

func manner(p store.Process) string {
	if p.Headed {
		return "with a window"
	}
	return "without a window"
}

func stop(c *call, _ cli.None) error {
	wasRunning, err := holder.Stop(c.WS)
	if err != nil {
		return err
	}
	result := struct {
		WasRunning bool `json:"wasRunning"`
	}{wasRunning}
	if !wasRunning {
		return c.Done(result, "the browser was not running")
	}
	return c.Done(result, "stopped the browser")
}

func hold(c *call, in startInput) error {
	headed, err := in.headed()
	if err == nil {
		err = holder.Hold(c.WS, headed, func() {
			c.Stream(holder.Report{}, func() { c.Printf("the browser is running; Ctrl-C closes it\n") })
		})
	}
	if err != nil && c.JSON {
		fault := page.FaultOf(err)
		c.Stream(holder.Report{Fault: &fault}, nil)
	}
	return err
}

// A state is what status prints.
type state struct {
	Version     int              `json:"version"`
	GeneratedAt int64            `json:"generatedAt"`
	Process     store.Process    `json:"process"`
	Profile     store.Profile    `json:"profile"`
	Agents      []store.Presence `json:"agents"`
	Owners      []store.Owner    `json:"owners"`
	Invites     []store.Invite   `json:"invites"`
	Tabs        []holder.Tab     `json:"tabs"`
}

func (c *call) state() (s state, err error) {
	config, err := store.ReadConfig(c.WS)
	if err != nil {
		return s, err
	}
	s = state{Version: 1, GeneratedAt: time.Now().UnixMilli()}
	reply, err := c.ask(onTab{}, holder.Request{Op: holder.List})
	s.Process = store.ReadProcess(c.WS)
	if errors.Is(err, holder.ErrNotRunning) {
		s.Process.PID, s.Process.Status = 0, "stopped"
	} else if err != nil {
		return s, err
	}
	var errs [3]error
	s.Profile, errs[0] = store.ReadProfile(c.WS, config)
	s.Tabs, s.Owners = reply.Tabs, reply.Owners
	if err == nil {
		s.Agents, errs[1] = store.Presences(c.WS)
		s.Agents = slices.DeleteFunc(s.Agents, func(p store.Presence) bool { return p.Status == "closed" })
		s.Invites, errs[2] = c.openInvites()
	}
	return s, cmp.Or(errs[:]...)
}

func status(c *call, _ cli.None) error {
	s, err := c.state()
	if err != nil {
		return err
	}
	return c.Print(s, func() {
		if s.Process.Status == "stopped" {
			c.Printf("The browser is not running.\n")
		} else {
			c.Printf("%s has run %s since %s.\n", s.Process.Program, manner(s.Process), cli.Clock(s.Process.StartedAt))
		}
		c.Printf("Logins are kept in %s.\n", s.Profile.Location)
		if len(s.Tabs) > 0 {
			c.Printf("\n")
			c.printTabs(s.Tabs)
		}
		if len(s.Invites) > 0 {
			c.Printf("\n")
			c.printInvites(s.Invites)
		}
	})
}
