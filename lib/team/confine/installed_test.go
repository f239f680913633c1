package confine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/sandbox"
)

func TestSystemSettingsAreHiddenOnlyWithASecret(t *testing.T) {
	for _, c := range []struct{ name, harmless, secret, passed, variable string }{
		{"pip.conf", "[global]\ncert = /c\n", "extra-index-url = https://pypi.fury.io/SECRET/me\n", "cert = /c", "PIP_INDEX_URL"},
		{"uv/uv.toml", "native-tls = true\n", "index = [{ url = \"https://u:SECRET@i/\" }]\n", "native-tls", "UV_DEFAULT_INDEX"},
		{"conda/.condarc", "channels:\n  - a\n", "  - https://c/t/SECRET/b\n", "- a", ""},
		{"maven/settings.xml", "<!-- <password>repopwd</password> --><mirror>m</mirror>", "<!-- <password>SECRET</password> -->", "<mirror>m", "MAVEN_OPTS"},
		{"gitconfig", "[pull]\nff = only\n[credential]\nhelper = cache\n", "[http]\nextraHeader = SECRET\n", "only", "GIT_CONFIG_NOSYSTEM"},
		{"gemrc", "gem: --no-document\n:sources:\n- https://g/\n", "- https://SECRET@gem.fury.io/me/\n", "- https://g/", ""},
		{"environment", "PATH=/bin\n", "https_proxy=u:SECRET@p:1\n", "", ""},
		{"apt/sources.list.d/a.list", "deb https://d/debian stable main\n", "deb https://packagecloud.io/priv/SECRET/a/b c\n", "", ""},
	} {
		etc := disk.Resolve(t.TempDir())
		path := filepath.Join(etc, c.name)
		os.MkdirAll(filepath.Dir(path), 0o777)
		u := user{env: os.Environ(), home: "/no/home", project: etc, links: disk.Links{}}
		look := func(content string) home {
			os.WriteFile(path, []byte(content), 0o666)
			h := home{installed: newInstalledSettings(), settings: map[string]settingsFile{}}
			u.lookThrough(etc, systemSources(), h.installed, true)
			h.installed.passOn(h.settings)
			h.links = h.installed.links
			return h
		}
		if len(look(c.harmless).installed.hidden) > 0 {
			t.Errorf("%s is hidden with no secret", c.name)
		}
		h := look(c.harmless + c.secret)
		var copies string
		for _, file := range h.settings {
			copies += string(file.content)
		}
		env := u.failingSafe(nil, sandbox.Options{}, h, "/home")
		standIn, hidden := h.installed.hidden[path]
		if !hidden || strings.Contains(copies+string(standIn)+strings.Join(env, ""), "SECRET") || !strings.Contains(copies, c.passed) {
			t.Errorf("%s: hidden is %v, with the copies %q and the variables %q", c.name, hidden, copies, env)
		}
		if !strings.Contains(env.Get(withheldVariable), "read "+path) || c.variable != "" && env.Get(c.variable) == "" {
			t.Errorf("%s: the variables are %q", c.name, env)
		}
		u.granted = []string{path}
		if len(look(c.harmless+c.secret).installed.hidden) > 0 {
			t.Errorf("%s is hidden though granted", c.name)
		}
	}
}
