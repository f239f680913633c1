package confine

import (
	"slices"
	"strings"
	"unicode"

	"termlings/lib/sys/pattern"
)

// inPlaceOfToken keeps an address aimed at its own server, where it fails, and says
// in the tool's error where to read why.
const inPlaceOfToken = "token-withheld-see-" + withheldVariable

const address pattern.Regexp = `([a-zA-Z][a-zA-Z0-9+]*)://([^/\s]*@)?([^/\s?"',|<]*)([^\s?"',|<\]]*)(\?[^\s"',|<]*)?`

// withoutCredentials drops the name, password and query of each address in s, and
// replaces the tokens in its path. S may be a setting with its key.
func withoutCredentials(s string) string {
	key, value, _ := strings.Cut(s, "=")
	switch name := strings.ToLower(strings.TrimSpace(key)); {
	case name == "goproxy":
		return key + "=" + goProxies(value)
	case strings.HasSuffix(name, "proxy") && strings.Contains(value, "@") && !strings.Contains(value, "://"):
		return key + "=" + value[strings.LastIndex(value, "@")+1:] // a proxy may be written with no scheme
	case !strings.Contains(s, "://"):
		return s
	}
	return address.Compiled().ReplaceAllStringFunc(s, cleanAddress)
}

func cleanAddress(whole string) string {
	parts := address.Compiled().FindStringSubmatch(whole)
	scheme, login, host, path := parts[1], parts[2], parts[3], parts[4]
	if login != "git@" { // the name in an ssh address is no secret
		login = ""
	}
	if scheme != "file" {
		path = withoutTokens(strings.ToLower(host), path)
	}
	return scheme + "://" + login + host + path
}

// firstAltered returns the first address in s that loses something, as it arrives.
func firstAltered(s string) string {
	if !strings.Contains(s, "://") {
		return ""
	}
	for _, whole := range address.Compiled().FindAllString(s, -1) {
		if clean := cleanAddress(whole); clean != whole || strings.Contains(clean, inPlaceOfToken) {
			return clean
		}
	}
	return ""
}

// goProxies ends the list at a proxy that has lost its secret, since Go would ask
// the next one for the private modules.
func goProxies(list string) string {
	for start := 0; start < len(list); {
		proxy, _, _ := strings.Cut(strings.ReplaceAll(list[start:], "|", ","), ",")
		whole := strings.TrimSpace(proxy)
		if !strings.Contains(whole, "://") {
			whole = "https://" + whole
		}
		if altered := firstAltered(whole); altered != "" {
			return list[:start] + altered
		}
		start += len(proxy) + 1
	}
	return list
}

// withoutTokens goes by the layouts of known servers, and elsewhere by looks.
func withoutTokens(host, path string) string {
	under := func(domain string) bool { return strings.HasSuffix("."+host, "."+domain) }
	// These take no token in a path, and some name a feed by a random ID.
	if slices.ContainsFunc([]string{"dev.azure.com", "visualstudio.com", "amazonaws.com", "pkg.dev"}, under) && !strings.Contains(host, "execute-api") {
		return path
	}
	parts := strings.Split(path, "/")
	for i := 1; i < len(parts); i++ {
		part := parts[i]
		before := parts[i-1]
		more := i+1 < len(parts) && parts[i+1] != "" && parts[i+1] != "simple"
		var isToken bool
		switch {
		case part == "" || part == "simple" || part == "+simple":
		case before == "repository" || before == "artifactory" || before == "_packaging" || i > 2 && parts[i-2] == "api" && parts[i-3] == "artifactory":
		case i == 1 && under("fury.io"):
			isToken = more
		case i == 1 && host == "dl.cloudsmith.io":
			isToken = part != "public" && part != "basic"
		case before == "t", before == "priv" && strings.Contains(host, "packagecloud"), before == "auth" && under("myget.org"): // t is conda's
			isToken = true
		default:
			isToken = looksRandom(part)
		}
		if isToken {
			parts[i] = inPlaceOfToken
		}
	}
	return strings.Join(parts, "/")
}

// looksRandom tells a token from a name, which is made of words and short numbers.
func looksRandom(part string) bool {
	const shortest, longestName = 12, 32
	digits := strings.ReplaceAll(part, "-", "")
	if len(digits) >= 20 && strings.Trim(strings.ToLower(digits), "0123456789abcdef") == "" { // hexadecimal, or a UUID
		return true
	}
	for run := range strings.FieldsFuncSeq(part, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if len(run) < shortest || strings.Trim(run, "0123456789TZ") == "" { // a number, or a time
			continue
		}
		words, vowels := wordsAndVowels(run)
		numbers := len(strings.FieldsFunc(run, unicode.IsLetter))
		if len(run) >= longestName || len(run) >= 20 && numbers >= 3 || words*3 > len(run) || vowels*5 < len(run) && (words > 3 || len(run) >= 16 && words != 2) {
			return true
		}
	}
	return false
}

// wordsAndVowels counts a number as a word, and so each part of camelCase.
func wordsAndVowels(run string) (words, vowels int) {
	var last rune
	for i, r := range run {
		startsWord := unicode.IsUpper(r) && (!unicode.IsUpper(last) || i+1 < len(run) && unicode.IsLower(rune(run[i+1])))
		if i == 0 || startsWord || unicode.IsDigit(r) != unicode.IsDigit(last) {
			words++
		}
		if strings.ContainsRune("aeiouy", unicode.ToLower(r)) {
			vowels++
		}
		last = r
	}
	return words, vowels
}

const reference pattern.Regexp = `\$\{[^}]*\}`

// withoutReferences replaces the variables in a registry's address, which are not
// there to expand. With no setting at all, a tool would ask the public registry.
func withoutReferences(line string) string {
	if !strings.Contains(line, "${") {
		return line
	}
	line = reference.Compiled().ReplaceAllString(line, inPlaceOfToken)
	if strings.Contains(line, "://") {
		return line
	}
	return strings.Replace(line, inPlaceOfToken, "https://withheld.invalid/"+inPlaceOfToken, 1)
}
