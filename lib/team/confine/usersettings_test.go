package confine

import (
	"regexp"
	"strings"
	"testing"
)

func keysOf(name string) *regexp.Regexp {
	for _, source := range settingsSources() {
		if source.name == name {
			return regexp.MustCompile(`^(` + source.keys + `)$`)
		}
	}
	panic(name)
}

var settingsCases = []struct{ name, content, want string }{
	{".npmrc", "; token=SECRET\r\nregistry=https://a:SECRET@r/ # SECRET\r\n//r/:_authToken=SECRET\r\n_auth=SECRET\r\nsave-exact\r\n", "registry=https://r/\nsave-exact\n"},
	{".npmrc", "proxy=me:SECRET@host:3128\nregistry=https://r/?key=SECRET\n  _password=SECRET\n", "proxy=host:3128\nregistry=https://r/\n"},
	{".yarnrc", "registry \"https://r/\"\n\"//r/:_authToken\" SECRET\n", "registry \"https://r/\"\n"},
	{".config/pip/pip.conf", "[global]\nextra-index-url =\n    https://u:SECRET@a/\n    https://b/\nodd =\n    SECRET\n[other]\nx = SECRET\n",
		"[global]\nextra-index-url =\n    https://a/\n    https://b/\n"},
	{".cargo/config.toml", "[registry]\ntoken = \"SECRET\"\n[build]\nrustflags = [\n  \"-g\",\n]\n[env]\nA = [\n\"SECRET\"]\n[registries]\nx = { index = \"i\", token = \"SECRET\" }\n",
		"[build]\nrustflags = [\n  \"-g\",\n]\n"},
	{".cargo/config.toml", "source.crates-io.replace-with = \"m\"\n[registries.m]\n  index = \"i\"\n  token=\"SECRET\"\n", "source.crates-io.replace-with = \"m\"\n[registries.m]\n  index = \"i\"\n"},
	{".yarnrc.yml", "npmAuthToken: SECRET\nnpmScopes:\n  shop:\n    npmAuthToken: SECRET\n    npmRegistryServer: \"https://r/\"\nenableScripts: false\n",
		"npmScopes:\n  shop:\n    npmRegistryServer: \"https://r/\"\nenableScripts: false\n"},
	{".config/go/env", "GOPROXY=https://u:SECRET@p,direct\nGOAUTH=SECRET\n", "GOPROXY=https://p,direct\n"},
}

func TestSettingsArriveWithoutSecrets(t *testing.T) {
	for _, c := range settingsCases {
		if got := string(filterSettings(c.content, keysOf(c.name), strings.HasSuffix(c.name, ".yml")).content); got != c.want {
			t.Errorf("%s: %q gave\n%s\nwant\n%s", c.name, c.content, got, c.want)
		}
	}
}

// FuzzFilterSettings puts a token on a line of its own after any text.
func FuzzFilterSettings(f *testing.F) {
	for _, c := range settingsCases {
		f.Add(strings.ReplaceAll(c.content, "SECRET", "x"), strings.HasSuffix(c.name, ".yml"))
	}
	keys := keysOf(".npmrc")
	f.Fuzz(func(t *testing.T, before string, nested bool) {
		for _, line := range []string{"//r/:_authToken=SECRET", "  token = \"SECRET\"", "npmAuthToken: SECRET"} {
			kept := string(filterSettings(before+"\n"+line+"\n", keys, nested).content)
			if strings.Count(kept, "SECRET") > strings.Count(before, "SECRET") {
				t.Errorf("%q came through after %q", line, before)
			}
		}
	})
}
