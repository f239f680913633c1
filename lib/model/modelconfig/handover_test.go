package modelconfig

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"termlings/lib/sys/environ"
	"termlings/lib/sys/jsonx"
)

func TestHandoverNeedsNoConfig(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	want := Model{Alias: "work", Provider: "p", Name: "n", BaseURL: "http://127.0.0.1:1", ContextWindow: 9, Efforts: []string{"low"},
		Key: "k", Headers: map[string]string{"h": "v"}, Body: jsonx.Object{{Key: "b", Value: []byte("1")}}, APIVersion: "1", Idle: time.Second, ThinkingBudget: 2}
	for _, name := range []string{"", "work", "p/n"} {
		got, err := Resolve(name, environ.Env{want.Handover()})
		got.KeySource = ""
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v, %v", name, got, err)
		}
	}
	if !slices.Contains(KeyVariables(), handoverVariable) {
		t.Error("the key would reach commands")
	}
}
