package confine

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestATokenInAPathIsWithheld(t *testing.T) {
	for layout, token := range map[string]string{
		"https://npm-proxy.fury.io/%/me/":                          "plain",
		"https://pypi.fury.io/%/me":                                "1a2B3c-word",
		"sparse+https://dl.cloudsmith.io/%/org/repo/cargo/":        "chosen.by_me",
		"https://packagecloud.io/priv/%/me/repo/maven2":            "word",
		"https://www.myget.org/F/feed/auth/%/npm/":                 "word",
		"https://conda.example/t/%/channel":                        "an-word",
		"https://packages.example.com/%/org/repo/python/simple/":   "x7Kq2mZp9LwT4vBn",
		"http://[::1]:8080/feed/%":                                 "3f2b8c1e-9d4a-4e6b-a7c5-0b1d2e3f4a5b",
		"https://example.com/artifactory/api/npm/npm-virtual/%/x/": "0123456789abcdef0123456789abcdef",
	} {
		got := withoutCredentials("KEY=" + strings.Replace(layout, "%", token, 1))
		if want := "KEY=" + strings.Replace(layout, "%", inPlaceOfToken, 1); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOrdinaryMirrorsArrive(t *testing.T) {
	for mirror := range strings.FieldsSeq(`
		https://acme.jfrog.io/artifactory/api/pypi/py3x64el8prod2/simple https://acme.example/artifactory/libs-release-local
		https://nexus.example:8443/repository/k8sv2npmgrp01/ https://nexus.example/nexus/content/groups/thirdpartyreleases/
		https://gitlab.example/api/v4/projects/123456789012/packages/pypi/simple https://gitlab.com/api/v4/groups/platform%2Finfrastructure/-/packages/npm/
		https://pkgs.dev.azure.com/org/3f2b8c1e-9d4a-4e6b-a7c5-0b1d2e3f4a5b/_packaging/3f2b8c1e-9d4a-4e6b-a7c5-0b1d2e3f4a5c@Local/npm/registry/
		https://acme-111122223333.d.codeartifact.us-west-2.amazonaws.com/pypi/my_repo/simple/ https://us-python.pkg.dev/project-123456/repo/simple/
		http://localhost:4873/ https://example.com/verdaccio/ http://devpi.example:3141/root/pypi/+simple/ http://devpi.example/priv/staging/+simple/
		https://pypi.fury.io/me/ https://pypi.fury.io/me/simple/ https://dl.cloudsmith.io/public/org/repo/python/simple/ https://npm.cloudsmith.io/org/repo/
		https://packagecloud.io/me/repo/pypi/simple https://download.pytorch.org/whl/nightly/cu121 https://github.com/GoogleCloudPlatform/
		https://mirror.example/snapshots/20240131T120000Z/simple https://mirror.example/DataScienceTeam2024/manylinux2014_x86_64/
		ssh://git@example.com/team/ file:///srv/x7Kq2mZp9LwT4vBn GOPROXY=https://modules.example,direct GOPROXY=off`) {
		if got := withoutCredentials(mirror); got != mirror {
			t.Errorf("%s became %s", mirror, got)
		}
	}
}

func TestRandomTokensAreRecognised(t *testing.T) {
	const base36, tries = "0123456789abcdefghijklmnopqrstuvwxyz", 2000
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct {
		alphabet           string
		length, mostMissed int
	}{{base36 + strings.ToUpper(base36[10:]), 16, 40}, {base36 + strings.ToUpper(base36[10:]), 20, 40}, {base36, 24, 100}, {base36[:16], 20, 0}, {base36, 32, 0}} {
		missed := 0
		for range tries {
			token := make([]byte, c.length)
			for i := range token {
				token[i] = c.alphabet[random.IntN(len(c.alphabet))]
			}
			if !looksRandom(string(token)) {
				missed++
			}
		}
		t.Logf("%d of %d characters: missed %d of %d", c.length, len(c.alphabet), missed, tries)
		if missed > c.mostMissed {
			t.Fail()
		}
	}
}

func FuzzWithoutCredentials(f *testing.F) {
	for _, seed := range []string{"", "GOPROXY=a,|", "https://a:b@c/t/d?e", "<url>", "${x}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, before string) {
		const private = "https://me:SECRET@dl.cloudsmith.io/SECRET/o/r?SECRET"
		mavenHoldsSecret(before)
		for _, got := range []string{withoutCredentials("KEY=" + before + " " + private), string(mavenSettings(before + "<mirror> " + private + "</mirror>").content)} {
			if !strings.Contains(before, "SECRET") && strings.Contains(got, "SECRET") {
				t.Errorf("got %q", got)
			}
		}
	})
}
