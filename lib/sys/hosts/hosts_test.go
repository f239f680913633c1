package hosts

import (
	"net/netip"
	"slices"
	"strings"
	"testing"
)

func TestAllows(t *testing.T) {
	for _, c := range []struct {
		entry, allowed, refused string
	}{
		{"example.com", "example.com:443 EXAMPLE.com.:80", "example.com:22 a.example.com:443 xexample.com:443"},
		{"*.example.com", "a.example.com:443 a.b.example.com:80", "example.com:443 aexample.com:443"},
		{"example.com:22", "example.com:22", "example.com:443"},
		{"example.com:*", "example.com:1 example.com:443", "other.com:1"},
		{"10.0.0.0/8", "10.1.2.3:443 [::ffff:10.0.0.1]:80", "11.0.0.1:443 10.1.2.3:22 10.example.com:443"},
		{"*.1", "a.1:80", "10.0.0.1:80"},
		{"0.0.0.0/0:*", "192.0.2.1:5432", "localhost:5432 127.0.0.1:5432 0.0.0.0:5432"},
		{"[2001:db8::1]:8080", "[2001:DB8:0::1]:8080", "[2001:db8::2]:8080"},
		{"localhost:5432", "127.0.0.1:5432 [::1]:5432 db.localhost:5432", "localhost:5433 example.com:5432"},
		{"*", "localhost:1 example.com:22", ""},
	} {
		if err := Check(c.entry); err != nil {
			t.Error(err)
		}
		for target := range strings.FieldsSeq(c.allowed + " " + c.refused) {
			address, err := ParseAddress(target, 0)
			if wanted := slices.Contains(strings.Fields(c.allowed), target); err != nil || (List{c.entry}).Allows(address) != wanted {
				t.Errorf("%s allows %s: wanted %v (%v)", c.entry, target, wanted, err)
			}
		}
	}
}

func TestFaultyEntries(t *testing.T) {
	for _, entry := range []string{"", "*.", "**", "a.*.com", "*example.com", "a b", "a:0", "a:65536", "a:http", "localhost", "10.0.0.0/33", "a/b", "[::1", "bücher.example", "-v", "a,b"} {
		if Check(entry) == nil {
			t.Errorf("%q passes", entry)
		}
	}
}

func TestIsPublic(t *testing.T) {
	const public = "192.0.2.1 198.18.0.1 2001:db8::1 64:ff9b::c000:201"
	for ip := range strings.FieldsSeq(public + " 127.0.0.2 ::1 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.0.1 169.254.1.1 100.64.0.1 fe80::1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1 224.0.0.1") {
		if wanted := slices.Contains(strings.Fields(public), ip); IsPublic(netip.MustParseAddr(ip)) != wanted {
			t.Errorf("%s: wanted %v", ip, wanted)
		}
	}
}

func TestInText(t *testing.T) {
	got := ListOf(InText(`a=https://u:p@One.test/x,direct "sparse+http://two.test:81" <url>git://[::1]/i</url> file:///x ssh://git@three.test`))
	if wanted := (List{"one.test:443", "two.test:81", "[::1]:9418", "three.test:22"}); !slices.Equal(got, wanted) {
		t.Errorf("got %v", got)
	}
}

// FuzzEntry holds that the entry which a refusal names does allow the address.
func FuzzEntry(f *testing.F) {
	for _, seed := range []string{"a.b:80", "[::1]:80", "[2001:db8::1]", "127.1", "a.:443", "https://a/"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		Check(s)
		found := InText(s)
		if address, err := ParseAddress(s, 443); err == nil {
			found = append(found, address)
		}
		for _, address := range found {
			if Check(address.Entry()) != nil || !(List{address.Entry()}).Allows(address) {
				t.Errorf("%q does not allow %v", address.Entry(), address)
			}
		}
	})
}
