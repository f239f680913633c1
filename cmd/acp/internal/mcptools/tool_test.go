package mcptools

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"termlings/lib/proto/mcp"
)

func TestNamesAreValidAndDistinct(t *testing.T) {
	if name := nameOf(mcp.Server{Name: "x", Prefix: "My Files"}, "read.Text-file", map[string]bool{}); name != "my_files__read_text_file" {
		t.Error(name)
	}
	random, pieces := rand.New(rand.NewPCG(1, 2)), []string{"a", "A", "7", ".", "_", "設", strings.Repeat("b", 40)}
	word := func() (s string) {
		for range random.IntN(4) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	valid, taken := regexp.MustCompile(`^[a-z_][a-z0-9_]{1,63}$`), map[string]bool{}
	for i := range 2000 {
		if name := nameOf(mcp.Server{Name: word()}, word(), taken); !valid.MatchString(name) || len(taken) != i+1 {
			t.Fatalf("%q is invalid or was taken", name)
		}
	}
}

func TestSchemaIsKept(t *testing.T) {
	const whole = `{"$defs":{"n":{"maximum":12345678901234567890}},"type":"object","properties":{"b":{"$ref":"#/$defs/n"},"a":true}}`
	for given, want := range map[string]string{whole: whole, "": `{"type":"object","properties":{}}`} {
		if got := string(schemaOf(mcp.Tool{Schema: []byte(given)})); got != want {
			t.Errorf("%s became %s", given, got)
		}
	}
}
