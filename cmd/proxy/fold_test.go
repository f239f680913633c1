package main

import (
	"reflect"
	"testing"

	"termlings/cmd/proxy/internal/netlog"
)

func TestFoldKeepsTheLatestOfEachKind(t *testing.T) {
	entries := []netlog.Entry{
		{TS: 1, Agent: "bo", Host: "one.test", Port: 443, Outcome: netlog.Refused},
		{TS: 2, Host: "one.test", Port: 22, Outcome: netlog.Refused},
		{TS: 3, Agent: "ada", Host: "one.test", Port: 443, Outcome: netlog.Refused},
		{TS: 4, Agent: "ada", Host: "one.test", Port: 443, Outcome: netlog.Reached},
		{TS: 5, Agent: "bo", Host: "one.test", Port: 443, Outcome: netlog.Refused},
	}
	want := []row{{entries[1], []string{"-"}}, {entries[3], []string{"ada"}}, {entries[4], []string{"ada", "bo"}}}
	if got := fold(entries); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, wanted %v", got, want)
	}
}
