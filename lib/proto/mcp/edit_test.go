package mcp

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"termlings/lib/sys/text"
)

func TestEditsKeepTheRest(t *testing.T) {
	starts := []string{
		"", "// mine", "{}", `{"mcpServers": null}`, `{"cache_ttl_seconds": 5, /* mine */}`,
		"{\"mcpServers\": { // mine\n \"a\": {\"command\": \"x,}\"} /* , */ , // mine\r\n \"b\": {\"command\": \"y\"},\n},}",
		`{"mcpServers":{"a":{"command":"x"},/* mine */"b":{"command":"y"}},"other":1}`,
		"{\"mcpServers\": {\"a\": {\"command\": \"x\"}, // mine\n\"b\": {\"command\": \"y\"}}}",
	}
	random := rand.New(rand.NewPCG(1, 2))
	path := filepath.Join(t.TempDir(), "servers.json")
	names := func() (names []string) {
		servers, err := ReadConfig(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, s := range servers {
			names = append(names, s.Name)
		}
		return names
	}
	for _, start := range slices.Repeat(starts, 3) {
		os.WriteFile(path, []byte(start), 0o600)
		want := names()
		for range 8 {
			name := string("abc"[random.IntN(3)])
			var err error
			if i := slices.Index(want, name); i >= 0 {
				want = slices.Delete(want, i, i+1)
				err = Remove(path, name)
			} else {
				want = append(want, name)
				_, err = Add(path, name, []byte(`{"command":"z"}`))
			}
			data, _ := os.ReadFile(path)
			lostStrictness := json.Valid([]byte(start)) && !json.Valid(data)
			if err != nil || !slices.Equal(names(), want) || lostStrictness || strings.Count(string(data), "mine") != strings.Count(start, "mine") {
				t.Fatalf("from %q, after %s: %v\n%s", start, name, err, data)
			}
		}
	}
}

func FuzzEdit(f *testing.F) {
	f.Add(`{"mcpServers":{"a":1,/**/},}`)
	f.Fuzz(func(t *testing.T, content string) {
		data, err := text.UTF8("f", []byte(content))
		if _, parseErr := parseConfig("f", data); err != nil || parseErr != nil {
			return
		}
		data, list := serversIn(data)
		data, list = serversIn(list.append(data, "    ", "new", []byte("{}")))
		if data = list.remove(data, 0); !json.Valid(strict(data)) {
			t.Errorf("%q became %q", content, data)
		}
	})
}
