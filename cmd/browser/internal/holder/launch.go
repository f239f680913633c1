package holder

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"termlings/cmd/browser/internal/page"
	"termlings/cmd/browser/internal/store"
	"termlings/lib/app/browser"
	"termlings/lib/proto/cdp"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/confine"
	"termlings/lib/team/workspace"
)

// Program returns the browser to run. A binaryPath that leads nowhere costs only a
// warning, since Termlings 0.3.19 writes one whether or not it is installed.
func Program(ws workspace.Dir, config store.Config) (string, error) {
	program, err := cdp.Find(config.BinaryPath)
	if err == nil || config.BinaryPath == "" {
		return program, err
	}
	if program, err = cdp.Find(""); err == nil {
		diag.Warnf("%s: binaryPath %q cannot be run, so %s is used", store.ConfigPath(ws), config.BinaryPath, program)
	}
	return program, err
}

// ours reports whether a profile is only this app's. Any other may hold tabs that
// a person wants back.
func ours(profile string) bool { return filepath.Dir(profile) == xdg.BrowserProfiles() }

func arguments(profile string, headed bool) []string {
	args := []string{
		"--window-size=1280,900", "--hide-crash-restore-bubble",
		// Tabs that nobody looks at must keep their pace.
		"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
		// Otherwise one agent's dialog or hung page could stop another's tab on that site.
		// Autofill would ask its server about each form, in the agent's name.
		"--disable-features=ProcessPerSiteUpToMainFrameThreshold,AutofillServerCommunication", "--disable-back-forward-cache",
		// WebRTC's datagrams would pass by an agent's proxy. This cannot be set for single tabs.
		"--webrtc-ip-handling-policy=disable_non_proxied_udp", "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
	}
	if ours(profile) {
		args = append(args, "--restore-last-session") // it keeps the logins whose cookies have no date
	}
	if headed {
		return append(args, "about:blank")
	}
	return append(args, "--no-startup-window")
}

// prepareProfile returns the profile's folder, ready for a start.
func prepareProfile(ws workspace.Dir, config store.Config) (string, error) {
	profile, err := store.Init(ws, config, true)
	if err == nil {
		err = os.MkdirAll(profile.Location, 0o700)
	}
	if err == nil && config.ProfilePath != "" {
		err = checkHidden(ws, profile.Location)
	}
	if err != nil || !ours(profile.Location) {
		return profile.Location, err
	}
	// The last session's tabs would be nobody's, and would load unasked.
	entries, _ := os.ReadDir(filepath.Join(profile.Location, "Default"))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "Sessions") {
			os.RemoveAll(filepath.Join(profile.Location, "Default", entry.Name()))
		}
	}
	return profile.Location, nil
}

// checkHidden refuses a profile that agents could read, or plant an extension in.
func checkHidden(ws workspace.Dir, profile string) error {
	file, err := confine.ReadPolicyFile(ws)
	if err != nil {
		return err
	}
	options := file.Options
	for _, own := range file.Agents {
		options = options.Plus(sandbox.Options{Grants: sandbox.Grants{Read: own.Read, Write: own.Write}})
	}
	options.Dir = ws.Project()
	options.Workspace = string(ws)
	policy, err := confine.NewPolicy(options)
	if err != nil {
		return err
	}
	if _, access, err := policy.Resolve(profile); err != nil || access == sandbox.Hidden {
		return err
	}
	return diag.Hint(fmt.Errorf("agents could read the logins in %s", profile),
		"remove profilePath from %s, or add that folder to \"hide\" in %s and start the agents again", store.ConfigPath(ws), confine.PolicyPath(ws))
}

// launch starts the browser.
func (h *holder) launch(ctx context.Context, headed bool) error {
	config, err := store.ReadConfig(h.ws)
	if err != nil {
		return err
	}
	program, err := Program(h.ws, config)
	if err != nil {
		return err
	}
	profile, err := prepareProfile(h.ws, config)
	if err != nil {
		return err
	}
	h.process = store.Process{PID: os.Getpid(), StartedAt: time.Now().UnixMilli(), ProfilePath: profile, Program: program, Headed: headed, Sandboxed: cdp.Sandboxed()}
	h.report("starting")
	ctx, cancel := context.WithTimeout(ctx, time.Duration(config.StartupTimeoutMS)*time.Millisecond)
	defer cancel()
	h.conn, err = cdp.Start(ctx, cdp.Options{Program: program, Profile: profile, Temp: browser.RuntimeDir(h.ws), Headed: headed, Args: arguments(profile, headed)})
	if err == nil {
		h.browser, err = page.Watch(ctx, h.conn)
	}
	switch {
	case err == nil:
		return nil
	case diag.HintOf(err) != "":
		return page.Fault{What: err.Error(), Hint: diag.HintOf(err)}
	case ctx.Err() != nil:
		return page.Fault{What: program + " did not start in time", Hint: "raise startupTimeoutMs in " + store.ConfigPath(h.ws), Late: true}
	case disk.Exists(filepath.Join(profile, "SingletonLock")):
		return page.Fault{What: err.Error(), Hint: "if another browser has the profile " + profile + " open, close it"}
	}
	return page.Fault{What: err.Error()}
}
