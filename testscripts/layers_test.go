package testscripts

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers are the folders of lib, the lowest first. termlings(7) describes them.
var layers = []string{"sys", "proto", "model", "team", "app"}

// layerOf returns the position in layers of a path below lib, or -1.
func layerOf(path string) int {
	_, below, _ := strings.Cut(path, "lib/")
	name, _, _ := strings.Cut(below, "/")
	return slices.Index(layers, name)
}

func TestNoImportPointsUpward(t *testing.T) {
	imports := 0
	err := filepath.WalkDir("../lib", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		if layerOf(path) < 0 {
			t.Errorf("%s is in none of the layers %v", path, layers)
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			if strings.HasPrefix(imported, "termlings/lib/") {
				imports++
			}
			if strings.HasPrefix(imported, "termlings/cmd/") || strings.HasPrefix(imported, "termlings/lib/") && layerOf(imported) > layerOf(path) {
				t.Errorf("%s imports %s, which is above it", path, imported)
			}
		}
		return nil
	})
	if err != nil || imports == 0 {
		t.Fatalf("read %d imports: %v", imports, err)
	}
}

func TestTheMapNamesEveryPackage(t *testing.T) {
	tour, err := os.ReadFile("../man/termlings.7")
	if err != nil {
		t.Fatal(err)
	}
	for _, layer := range layers {
		_, section, _ := strings.Cut(string(tour), ".Ss lib/"+layer+"\n")
		section, _, _ = strings.Cut(section, "\n.S")
		var named []string
		for line := range strings.Lines(section) {
			if names, found := strings.CutPrefix(line, ".It Pa "); found {
				named = append(named, strings.Fields(names)...)
			}
		}
		packages, err := os.ReadDir("../lib/" + layer)
		if err != nil {
			t.Fatal(err)
		}
		for _, p := range packages {
			if !slices.Contains(named, p.Name()) {
				t.Errorf("the map in termlings(7) lacks lib/%s/%s", layer, p.Name())
			}
		}
	}
}
