package cdp

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/xdg"
)

const programVariable = "TERMLINGS_BROWSER"

// Find returns the path of the browser: TERMLINGS_BROWSER, else configured, else
// the first Chrome or Chromium that is installed.
func Find(configured string) (string, error) {
	if chosen := cmp.Or(os.Getenv(programVariable), configured); chosen != "" {
		path, err := exec.LookPath(chosen)
		if err != nil {
			return "", diag.Hint(fmt.Errorf("the browser %q is not a program that can be run", chosen), "set %s to the path of Chrome or Chromium", programVariable)
		}
		return filepath.Abs(path)
	}
	for _, name := range usualNames() {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	install := "apt install chromium"
	if runtime.GOOS == "darwin" {
		install = "brew install --cask google-chrome"
	}
	return "", diag.Hint(errors.New("neither Chrome nor Chromium is installed"), "install one, as with '%s', or set %s to its path", install, programVariable)
}

func usualNames() []string {
	names := []string{"google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome"}
	if runtime.GOOS != "darwin" {
		return names
	}
	var apps []string
	for _, app := range []string{"Google Chrome", "Chromium"} {
		for _, root := range []string{"/", xdg.Home()} {
			apps = append(apps, filepath.Join(root, "Applications", app+".app", "Contents", "MacOS", app))
		}
	}
	return append(apps, names...)
}
