package records

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
)

func TestAllSkipsStraysAndNamesDamage(t *testing.T) {
	var said string
	diag.Divert(func(line string) { said += line })
	defer diag.Divert(nil)
	f := Folder[int]{Dir: t.TempDir(), Noun: "number"}
	var want []int
	for n := range 200 {
		os.WriteFile(fmt.Sprintf("%s/%03d.json", f.Dir, n), fmt.Append(nil, n), 0o666)
		want = append(want, n)
	}
	for _, name := range []string{".DS_Store", "notes.txt", "100x.json"} {
		os.WriteFile(f.Dir+"/"+name, []byte("{"), 0o666)
	}
	if got, err := f.All(); err != nil || !slices.Equal(got, want) || strings.Count(said, "warning") != 1 || !strings.Contains(said, "100x.json:1") {
		t.Errorf("got %v, %v, and %q", got, err, said)
	}
}

func TestIDsStayInTheirFolder(t *testing.T) {
	outer := Folder[int]{Dir: t.TempDir()}
	inner := Folder[int]{Dir: outer.Dir + "/inner"}
	outer.Create("secret", 1)
	inner.Create("abc", 2)
	inner.Create("abd", 3)
	if _, err := inner.Get("../secret"); !errors.Is(err, ErrNotFound) {
		t.Errorf("got %v", err)
	}
	for id, want := range map[string]string{"abc": "abc", "ab": "", "": "", "s": "secret", "../s": ""} {
		if _, got, _ := Locate([]Folder[int]{inner, outer}, id); got != want {
			t.Errorf("%q gave %q", id, got)
		}
	}
}

func TestPagesCoverTheListOnce(t *testing.T) {
	diag.Divert(func(string) {})
	defer diag.Divert(nil)
	all, log := []int{6, 5, 4, 3, 2, 1, 0}, t.TempDir()+"/log"
	disk.Append(log, 0, 1, 2, 3, 4, 5, 6)
	for limit := 1; limit < 9; limit++ {
		var cut, newest []int
		for offset := 0; offset < 12; offset += limit {
			page, _ := Newest[int](&cli.Call{}, log, Page{Limit: limit, Offset: offset})
			cut = append(cut, Cut(&cli.Call{}, all, Page{Limit: limit, Offset: offset})...)
			newest = append(newest, page...)
		}
		if !slices.Equal(cut, all) || !slices.Equal(newest, all) {
			t.Errorf("limit %d: %v and %v", limit, cut, newest)
		}
	}
}

func TestSlugs(t *testing.T) {
	if a, b := Slug("株式会社", 80), Slug("Москва", 80); a == "" || a == b || Slug(a, 80) != a || b != Slug(" москва ", 80) || Slug("Müller", 80) != "m-ller" || Slug("Mu\u0308ller", 80) != "m-ller" {
		t.Errorf("got %q and %q", a, b)
	}
}
