package main

import (
	"encoding/xml"
	"slices"
	"testing"
)

func TestThePlistHoldsPathsAsTheyAre(t *testing.T) {
	s := service{name: "termlings-shop", program: "/opt/a&b/termlings", dir: `/Users/Añá/<"shop">`, path: "/bin:/it's"}
	content, _ := s.launchd()
	var plist struct {
		Values    []string `xml:"dict>string"`
		Arguments []string `xml:"dict>array>string"`
		Path      string   `xml:"dict>dict>string"`
	}
	if err := xml.Unmarshal([]byte(content), &plist); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(plist.Values, []string{s.name, s.dir}) || !slices.Equal(plist.Arguments, []string{s.program, "spawn", "--all"}) || plist.Path != s.path {
		t.Errorf("got %+v", plist)
	}
}
