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
	for _, host := range []string{"updates.test", "other.test"} {
		p.record(hosts.Address{Host: host, Port: 443}, "", &refusal{host, "not listed"})
	}
	entries, err := netlog.Read("", time.Time{})
	if err != nil || len(entries) != 2 {
		t.Fatal(entries, err)
	}
	if !strings.Contains(entries[0].Why, "you were not asked") || entries[1].Why != "not listed" {
		t.Errorf("got %q and %q", entries[0].Why, entries[1].Why)
	}
}
