package confine

import (
	"regexp"
	"strings"
	"testing"
)

func sourceOf(name string) settingsSource {
	for _, source := range settingsSources() {
		if source.name == name {
			return source
		}
	}
	panic(name)
}

var settingsCases = []struct{ name, content, want string }{
	{".npmrc", "; token=SECRET\r\nregistry=https://a:SECRET@r/ # SECRET\r\n//r/:_authToken=SECRET\r\n_auth=SECRET\r\nsave-exact\r\n", "registry=https://r/\nsave-exact\n"},
	{".npmrc", "proxy=me:SECRET@host:3128\nregistry=https://r/?key=SECRET\n  _password=SECRET\n", "proxy=host:3128\nregistry=https://r/\n"},
	{".yarnrc", "registry \"https://r/\"\n\"//r/:_authToken\" SECRET\n", "registry \"https://r/\"\n"},
	{".config/pip/pip.conf", "[global]\nextra-index-url =\n    https://u:SECRET@a/\n    https://b/\nodd =\n    SECRET\n[other]\nx = SECRET\n",
		"[global]\nextra-index-url =\n    https://a/\n    https://a/\n"},
	{".cargo/config.toml", "[registry]\ntoken = \"SECRET\"\n[build]\nrustflags = [\n  \"-g\",\n]\n[env]\nA = [\n\"SECRET\"]\n[registries]\nx = { index = \"i\", token = \"SECRET\" }\n",
		"[build]\nrustflags = [\n  \"-g\",\n]\n"},
	{".cargo/config.toml", "source.crates-io.replace-with = \"m\"\n[registries.m]\n  index = \"i\"\n  token=\"SECRET\"\n", "source.crates-io.replace-with = \"m\"\n[registries.m]\n  index = \"i\"\n"},
	{".yarnrc.yml", "npmAuthToken: SECRET\nnpmScopes:\n  shop:\n    npmAuthToken: SECRET\n    npmRegistryServer: \"https://r/\"\nenableScripts: false\n",
		"npmScopes:\n  shop:\n    npmRegistryServer: \"https://r/\"\nenableScripts: false\n"},
	{".config/go/env", "GOPROXY=https://u:SECRET@p,direct\nGOAUTH=SECRET\n", "GOPROXY=https://p\n"},
	{".config/go/env", "GOPROXY=https://a,go.fury.io/SECRET/me|https://b\n", "GOPROXY=https://a,https://go.fury.io/" + inPlaceOfToken + "/me\n"},
	{".npmrc", "@a:registry=https://r/${SECRET}/a/\n@b:registry=${SECRET}\ncafile=${SECRET}\nregistry=https://u:${SECRET}@r/\n",
		"@a:registry=https://r/" + inPlaceOfToken + "/a/\n@b:registry=https://withheld.invalid/" + inPlaceOfToken + "\nregistry=https://r/\n"},
	{".config/uv/uv.toml", "index = [\n  { url = \"https://a/\" },\n  { url = \"https://b/\", odd = \"SECRET\" },\n  { url = \"https://c/\" },\n]\n",
		"index = [\n  { url = \"https://a/\" },\n  { url = \"https://b/\" },\n]\n"},
	{mavenCopy, "<settings><!-- <mirror>SECRET</mirror> --><servers><server><password>SECRET</password></server></servers>" +
		"<mirrors><mirror><url>https://dl.cloudsmith.io/SECRET/o/r/</url></mirror></mirrors>" +
		"<profiles><profile><repositories><id>r</id></repositories><id>p</id><properties><id>SECRET</id></properties></profile></profiles></settings>",
		"<settings><mirrors><mirror><url>https://dl.cloudsmith.io/" + inPlaceOfToken + "/o/r/</url></mirror></mirrors>" +
			"<profiles><profile><id>p</id><repositories><id>r</id></repositories></profile></profiles></settings>\n"},
}

func TestSettingsArriveWithoutSecrets(t *testing.T) {
	for _, c := range settingsCases {
		if got := string(sourceOf(c.name).filter(c.content).content); got != c.want {
			t.Errorf("%s: %q gave\n%s\nwant\n%s", c.name, c.content, got, c.want)
		}
	}
}

// FuzzFilterSettings puts a token on a line of its own after any text.
func FuzzFilterSettings(f *testing.F) {
	for _, c := range settingsCases {
		f.Add(strings.ReplaceAll(c.content, "SECRET", "x"), strings.HasSuffix(c.name, ".yml"))
	}
	keys := regexp.MustCompile(`^(` + npmKeys + `)$`)
	f.Fuzz(func(t *testing.T, before string, nested bool) {
		for _, line := range []string{"//r/:_authToken=SECRET", "  token = \"SECRET\"", "npmAuthToken: SECRET"} {
			kept := string(filterSettings(before+"\n"+line+"\n", keys, nested, "").content)
			if strings.Count(kept, "SECRET") > strings.Count(before, "SECRET") {
				t.Errorf("%q came through after %q", line, before)
			}
		}
	})
}
