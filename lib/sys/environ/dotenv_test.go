package environ

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"termlings/lib/sys/diag"
)

func read(t *testing.T, path string) (joined string) {
	t.Helper()
	variables, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, v := range variables {
		joined += v.Key + "=" + v.Value + ";"
	}
	return joined
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	path := filepath.Join(t.TempDir(), ".env")
	for _, content := range []string{
		"A=x#1\nB=y z", "\ufeffA=x#1\r\nB=y z\r\n", "# keys\nexport  A = 'x#1' # first\n\n B=\"y z\"\nA=late", "A=x#1\t# note\nB= y z ",
	} {
		os.WriteFile(path, []byte(content), 0o600)
		if got := read(t, path); got != "A=x#1;B=y z;" {
			t.Errorf("%q gave %q", content, got)
		}
	}
}

func TestPEMNeedsNoQuotes(t *testing.T) {
	const begin, rest = "-----BEGIN PRIVATE KEY-----", "\nab+/\ncd==\n-----END PRIVATE KEY-----"
	path := filepath.Join(t.TempDir(), ".env")
	os.WriteFile(path, []byte("CUT="+begin+"\r\nK="+strings.ReplaceAll(begin+rest, "\n", "\r\n")+"\r\nZ=2"), 0o600)
	if got := read(t, path); got != "CUT="+begin+";K="+begin+rest+";Z=2;" {
		t.Errorf("got %q", got)
	}
	if err := Set(path, "K", "new"); err != nil || read(t, path) != "CUT="+begin+";K=new;Z=2;" {
		t.Errorf("replacing it gave %q, %v", read(t, path), err)
	}
}

func TestMalformedLineIsNamedButNotShown(t *testing.T) {
	var warnings string
	diag.Divert(func(line string) { warnings += line })
	defer diag.Divert(nil)
	path := filepath.Join(t.TempDir(), ".env")
	os.WriteFile(path, []byte("sk_secret\nA=\"sk_open\nB=\"1\""), 0o600)
	if got := read(t, path); got != "B=1;" || !strings.Contains(warnings, ".env:1:") || !strings.Contains(warnings, ".env:2:") || strings.Contains(warnings, "sk_") {
		t.Errorf("got %q with %q", got, warnings)
	}
}

func TestSetReadsBackAndTouchesNothingElse(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	path := filepath.Join(t.TempDir(), ".env")
	os.WriteFile(path, []byte("A=1\nK=old\nZ=2"), 0o644)
	parts := []string{"a", " ", "\n", `"`, "'", `\`, "#", "$", "`", "Z=3", "é"}
	for range 200 {
		var value string
		for range r.IntN(7) {
			value += parts[r.IntN(len(parts))]
		}
		if err := Set(path, "K", value); err != nil || read(t, path) != "A=1;K="+value+";Z=2;" {
			t.Fatalf("%q gave %q, %v", value, read(t, path), err)
		}
	}
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v", info.Mode())
	}
}
