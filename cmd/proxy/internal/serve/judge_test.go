package serve

import (
	"strings"
	"testing"
	"time"

	"termlings/cmd/proxy/internal/netlog"
	"termlings/lib/sys/hosts"
)

func TestTheLogSaysWhyNobodyWasAsked(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	p := &proxy{}
	p.Runtime.Optional = hosts.List{"updates.test"}
	p.Runtime.TriesRegistry = true
	for _, host := range []string{"updates.test", "other.test", "registry.packages.test"} {
		p.record(hosts.Address{Host: host, Port: 443}, "", &refusal{host, "not listed"})
	}
	entries, err := netlog.Read("", time.Time{})
	if err != nil || len(entries) != 3 {
		t.Fatal(entries, err)
	}
	if !strings.Contains(entries[0].Why, "you were not asked") || entries[1].Why != "not listed" || entries[2].Why != entries[0].Why {
		t.Errorf("got %+v", entries)
	}
}
