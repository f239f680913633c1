package main

import (
	"errors"
	"testing"

	"termlings/lib/team/launcher"
)

func TestAFailedRestartIsNoCrashOfALaterLaunch(t *testing.T) {
	for name, end := range map[string]launcher.End{
		"ended well": {At: 1},
		"exited":     {At: 1, Status: 7},
		"stopped":    {At: 1, Crash: "it was killed", Stopped: true},
	} {
		after := end
		record := launcher.Record{End: &after}
		noteCrash(&record, errors.New("spawn.json is damaged"))
		if after != end || record.Crashes != 0 {
			t.Errorf("%s: became %+v, with %d crashes", name, after, record.Crashes)
		}
	}
	record := launcher.Record{End: &launcher.End{At: 1, Crash: "it was killed"}}
	noteCrash(&record, errors.New("spawn.json is damaged"))
	if record.End.Crash != "it does not start: spawn.json is damaged" || record.End.RestartAt == 0 {
		t.Errorf("a crashed launch became %+v", record.End)
	}
}
