package page

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAddress(t *testing.T) {
	for typed, wanted := range map[string]string{
		" HTTPS://a.test/x ": "HTTPS://a.test/x",
		"a.test/x?y=a:b":     "https://a.test/x?y=a:b",
		"localhost:3000":     "http://localhost:3000",
		"[::1]:80/":          "http://[::1]:80/",
		"about:blank":        "about:blank",
		"file:80":            "https://file:80",
		"file:/a":            "", "fi\tle:///a": "", "\x01file:///a": "", "ſile:///a": "", "http:/a": "", "./a.html": "", "//a.test": "", "": "",
		"about:blan\u212a": "", "about:blank.a": "", "blob:http://a.test/1": "", "chrome-extension://a/b": "", "a.b:c": "",
	} {
		if got, err := Address(typed, true); got != wanted || (err != nil) != (wanted == "") {
			t.Errorf("%q: got %q, %v", typed, got, err)
		}
	}
	if got, _ := Address("file:///a", false); got != "file:///a" {
		t.Errorf("the operator got %q", got)
	}
}

func TestAnAgentsAddressAlwaysStartsWithAWebScheme(t *testing.T) {
	pieces := []string{"file", "http", "HTTPS", "about", "blank", "view-source", ":", "://", "/", "\\", ".", " ", "\n", "@", "#", "?", "80", "a", "%66", "\u00a0"}
	random, accepted := rand.New(rand.NewPCG(1, 2)), 0
	for range 50_000 {
		typed := ""
		for range 1 + random.IntN(6) {
			typed += pieces[random.IntN(len(pieces))]
		}
		if got, err := Address(typed, true); err == nil {
			accepted++
			if scheme, _, _ := strings.Cut(strings.ToLower(got), "://"); scheme != "http" && scheme != "https" && !strings.HasPrefix(got+"#", "about:blank#") {
				t.Fatalf("%q became %q", typed, got)
			}
		}
	}
	if accepted < 100 {
		t.Fatalf("only %d were accepted", accepted)
	}
}

func TestBare(t *testing.T) {
	for address, wanted := range map[string]string{
		"https://me:secret@a.test/p?q=secret#secret": "https://a.test/p",
		"about:blank#secret":                         "about:blank",
		"file:///secret":                             "file:",
		"http://a.test/%zz?secret":                   "http:",
	} {
		if got := Bare(address); got != wanted {
			t.Errorf("%s: got %s", address, got)
		}
	}
}
