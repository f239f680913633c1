package confine

import (
	"slices"
	"strings"
)

const (
	mavenCopy = ".m2/settings.xml"
	// mavenConf stands in for an installation's conf directory, since Maven fails on
	// settings that it cannot read.
	mavenConf = ".m2/conf"
)

// mavenSettings returns settings that say only where artifacts come from. Passwords
// are elsewhere, under servers, proxies and properties. The earlier file wins.
func mavenSettings(contents ...string) settingsFile {
	var mirrors, profiles, active string
	for _, content := range contents {
		_, content = elements(content, "<!--", "-->")
		mirrors += joinElements(content, "mirror")
		active += joinElements(content, "activeProfile")
		all, _ := elements(content, "<profile>", "</profile>")
		for _, profile := range all {
			_, profile = elements(profile, "<properties>", "</properties>")
			var kept string
			for _, tag := range []string{"repositories", "pluginRepositories", "activation"} {
				var found []string
				found, profile = elements(profile, "<"+tag+">", "</"+tag+">")
				kept += strings.Join(found, "")
			}
			profiles += "<profile>" + joinElements(profile, "id") + kept + "</profile>"
		}
	}
	whole := wrap("mirrors", mirrors) + wrap("profiles", profiles) + wrap("activeProfiles", active)
	if whole == "" {
		return settingsFile{content: []byte("<settings/>\n")}
	}
	clean := withoutCredentials(whole)
	return settingsFile{content: []byte(wrap("settings", clean) + "\n"), altered: clean != whole}
}

func wrap(tag, content string) string {
	if content == "" {
		return ""
	}
	return "<" + tag + ">" + content + "</" + tag + ">"
}

func joinElements(content, tag string) string {
	found, _ := elements(content, "<"+tag+">", "</"+tag+">")
	return strings.Join(found, "")
}

// elements splits content into what lies between two marks, those included, and the rest.
func elements(content, start, end string) (found []string, rest string) {
	var others strings.Builder
	for {
		before, after, _ := strings.Cut(content, start)
		others.WriteString(before)
		inside, following, closed := strings.Cut(after, end)
		if !closed {
			return found, others.String()
		}
		found = append(found, start+inside+end)
		content = following
	}
}

// mavenHoldsSecret passes the file that Maven ships, whose comments have examples.
func mavenHoldsSecret(content string) bool {
	examples := []string{"proxypass", "repopwd", "optional; leave empty if not used."}
	for _, tag := range []string{"password", "passphrase"} {
		found, _ := elements(content, "<"+tag+">", "</"+tag+">")
		if slices.ContainsFunc(found, func(element string) bool {
			return !slices.Contains(examples, element[len(tag)+2:len(element)-len(tag)-3])
		}) {
			return true
		}
	}
	_, active := elements(content, "<!--", "-->")
	urls, _ := elements(content, "<url>", "</url>")
	return firstAltered(strings.Join(urls, "")) != "" ||
		slices.ContainsFunc([]string{"<server>", "<password", "<properties"}, func(tag string) bool { return strings.Contains(active, tag) })
}
