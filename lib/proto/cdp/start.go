// Package cdp starts the user's Chrome or Chromium and speaks the DevTools
// protocol to it over a pipe. No port is opened, so only the caller can drive it.
package cdp

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/proc"
)

const (
	sandboxVariable = "TERMLINGS_BROWSER_SANDBOX"
	// closing is how long the browser has to save its profile.
	closing = 10 * time.Second
	// longestTemp leaves room in a socket's address for what is added to it.
	longestTemp = 48
)

// wrapper gives the browser its pipe as descriptors 3 and 4, and a temporary
// folder. It removes that folder itself, as the caller may have been killed.
const wrapper = `temp=$(mktemp -d "$1/cdp.XXXXXX") || exit
program=$2 profile=${3:-$temp/profile}
shift 3
trap : HUP INT TERM
TMPDIR=$temp BREAKPAD_DUMP_LOCATION=$temp/crashes "$program" "--user-data-dir=$profile" "$@" 3<&0 4>&1 </dev/null >&2
status=$?
rm -rf "$temp" 2>/dev/null || { sleep 1; rm -rf "$temp"; }
exit "$status"`

// Options say how to start a browser. The zero value is a headless one that
// leaves nothing behind.
type Options struct {
	// Program is given to [Find].
	Program string
	// Profile is the folder of a lasting profile. Without one it is temporary.
	Profile string
	// Temp is where the browser's temporary folder is made. That holds a socket
	// through which a headed browser can be made to open any address.
	Temp   string
	Headed bool
	// Args are further arguments for the browser.
	Args []string
}

// Sandboxed reports whether the browser will confine its pages. It refuses to do
// that for root; anyone else must ask, with TERMLINGS_BROWSER_SANDBOX=off.
func Sandboxed() bool { return sandboxed(os.Geteuid()) }

func sandboxed(user int) bool { return user != 0 && os.Getenv(sandboxVariable) != "off" }

func (o Options) arguments(sandbox bool) []string {
	args := []string{"--remote-debugging-pipe", "--no-first-run", "--no-default-browser-check", "--disable-background-networking", "--disable-sync"}
	if !o.Headed {
		args = append(args, "--headless", "--mute-audio")
	}
	if o.Profile == "" {
		args = append(args, "--no-startup-window", "--disable-extensions", "--disable-component-update", "--password-store=basic", "--use-mock-keychain")
	}
	if !sandbox {
		args = append(args, "--no-sandbox")
	}
	return append(args, o.Args...)
}

// Start starts a browser and waits, as long as ctx allows, until it answers. It
// ends on [Browser.Close], or when the calling process does in any way.
func Start(ctx context.Context, options Options) (*Browser, error) {
	program, err := Find(options.Program)
	if err != nil {
		return nil, err
	}
	temp := cmp.Or(options.Temp, os.TempDir())
	if len(temp) > longestTemp && options.Temp == "" {
		temp = "/tmp"
	}
	argv := append([]string{"/bin/sh", "-c", wrapper, "sh", temp, program, options.Profile}, options.arguments(Sandboxed())...)
	service, err := proc.StartService(proc.Spec{Argv: argv, Env: os.Environ(), Dir: "/", Grace: 5 * time.Second})
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", program, err)
	}
	b := connect(service)
	b.end = service.Close
	if err := b.Call(ctx, "Browser.getVersion", nil, nil); err != nil {
		if b.Err() != nil {
			return nil, startFailure(program, service.Failure())
		}
		service.Close(0)
		return nil, fmt.Errorf("%s did not start: %w", program, err)
	}
	return b, nil
}

// startFailure keeps the last lines of a log that is mostly noise.
func startFailure(program string, failure error) error {
	const kept = 3
	log := strings.TrimSpace(failure.Error())
	if strings.Contains(log, "No usable sandbox") || strings.Contains(log, "SUID sandbox helper") || strings.Contains(log, "Failed to move to new namespace") {
		return diag.Hint(fmt.Errorf("%s cannot set up the sandbox for its pages", program),
			"allow user namespaces or install its sandbox (Debian: chromium-sandbox); %s=off runs pages without one", sandboxVariable)
	}
	lines := strings.Split(log, "\n")
	return fmt.Errorf("%s did not start: %s", program, strings.Join(lines[max(0, len(lines)-kept):], "\n"))
}

// Close lets the browser save its profile and returns once its processes and
// temporary files are gone. It may be called again.
func (b *Browser) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), closing)
	defer cancel()
	b.Call(ctx, "Browser.close", nil, nil) // one that does not obey is ended below
	deadline, _ := ctx.Deadline()
	b.end(time.Until(deadline))
}
