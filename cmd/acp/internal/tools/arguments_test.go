package tools

import (
	"reflect"
	"testing"

	"termlings/lib/sys/jsonx"
)

func understood[In any](arguments string) string {
	var in In
	if err := schemaOf(reflect.TypeFor[In]()).decode([]byte(arguments), &in); err != nil {
		return "error"
	}
	return string(encode(in))
}

func TestArgumentsAsOtherModelsSendThem(t *testing.T) {
	for _, c := range []struct {
		decode      func(string) string
		given, want string
	}{
		{understood[readInput], `{"path":"f","offset":"3","limit":2.0}`, `{"path":"f","offset":3,"limit":2}`},
		{understood[readInput], `{"filePath":"f","start_line":3,"end_line":"7"}`, `{"path":"f","offset":3,"limit":5}`},
		{understood[readInput], `{"file_path":"other","path":"f","offset":""}`, `{"path":"f"}`},
		{understood[readInput], `{"path":"f","offset":"three"}`, `error`},
		{understood[readInput], `{"path":"f","offset":"2.5"}`, `error`},
		{understood[editInput], `{"file_path":"f","old_string":1.50,"new_string":"","replaceAll":"True"}`, `{"path":"f","old":"1.50","new":"","replace_all":true}`},
		{understood[editInput], `{"path":"f","old_string":"a"}`, `error`},
		{understood[writeInput], `{"path":"f","file_text":{"a":1}}`, `{"path":"f","content":"{\"a\":1}"}`},
		{understood[writeInput], `{"path":"f","content":["a","b"]}`, `error`},
		{understood[shellInput], `{"cmd":["bash","-lc","ls | wc"],"cwd":"d","timeout":120000}`, `{"command":"ls | wc","workdir":"d","timeout_seconds":120}`},
		{understood[shellInput], `{"command":["echo","a; b"],"timeout":60,"run_in_background":"true"}`, `{"command":"echo 'a; b'","wait_seconds":0,"timeout_seconds":60}`},
		{understood[searchInput], `{"query":"x","include":"*.go","-i":true,"output_mode":"files_with_matches"}`, `{"pattern":"x","glob":"*.go","ignore_case":true,"files_only":true}`},
		{understood[searchInput], `{"glob":"*.go"}`, `error`},
		{understood[planInput], `{"plan":"[{\"step\":\"a\",\"status\":\"In-Progress\"}]"}`, `{"entries":[{"content":"a","status":"in_progress"}]}`},
		{understood[planInput], `{"entries":[]}`, `{"entries":[]}`},
	} {
		if got := c.decode(c.given); got != c.want {
			t.Errorf("%s gave %s, not %s", c.given, got, c.want)
		}
	}
}

func TestRetype(t *testing.T) {
	var given jsonx.Object
	jsonx.Unmarshal([]byte(`{"n":"12345678901234567890","list":"[1]","id":7,"either":"1","text":"[1]","other":"2"}`), &given)
	const shape = `{"properties":{"n":{"type":"integer"},"list":{"type":"array"},"id":{"type":"string"},"either":{"type":["string","number"]},"text":{"type":"string"}}}`
	if got := string(encode(Retype([]byte(shape), given))); got != `{"n":12345678901234567890,"list":[1],"id":"7","either":"1","text":"[1]","other":"2"}` {
		t.Error(got)
	}
}

func FuzzUnderstanding(f *testing.F) {
	f.Add(`{"todos":"[{\"content\":1,\"status\":\"\"}]","cmd":["a"],"timeout":"1e9"}`)
	f.Fuzz(func(t *testing.T, arguments string) {
		for _, decode := range []func(string) string{understood[planInput], understood[shellInput], understood[readInput]} {
			if once := decode(arguments); once != "error" && decode(once) != once {
				t.Errorf("%s became %s", once, decode(once))
			}
		}
	})
}
