package launcher

import (
	"bytes"
	"testing"
)

func TestTheDetachKeyOnAnyLayout(t *testing.T) {
	for name, c := range map[string]struct {
		keys     string
		detaches bool
	}{
		"usual mode":             {"\x1d", true},
		"kitty":                  {"\x1b[93;5u", true},
		"kitty, both locks":      {"\x1b[93;197:1u", true},
		"xterm":                  {"\x1b[27;5;93~", true},
		"Russian":                {"\x1b[1098::93;5u", true},
		"Russian, no base":       {"\x1b[27;5;1098~", true},
		"German, by place":       {"\x1b[43::93;5u", true},
		"German, AltGr in kitty": {"\x1b[93::57;5u", true},
		"German, in Alacritty":   {"\x1b[57:93;5u", true},
		"German, AltGr as Alt":   {"\x1b[27;7;93~", true},
		"Ctrl-5":                 {"\x1b[53;5u", true},
		"French Ctrl-5":          {"\x1b[40:53:53;6u", true},
		"a bracket":              {"]\x1b[93u\x1b[1098::93u", false},
		"a release":              {"\x1b[93;5:3u", false},
		"Alt, Super":             {"\x1b[93;3u\x1b[93;13u", false},
		"Russian Ctrl-C":         {"\x1b[1089::99;5u", false},
		"Ctrl-PageUp, Ctrl-F5":   {"\x1b[5;5~\x1b[15;5~", false},
		"a mouse, the cursor":    {"\x1b[<93;5;5M\x1b[93;5R", false},
	} {
		want := "ab" + c.keys + "cd"
		before, found := cutDetach([]byte(want))
		if c.detaches {
			want = "ab"
		}
		if found != c.detaches || string(before) != want {
			t.Errorf("%s: got %q, %v", name, before, found)
		}
	}
}

func FuzzParseKey(f *testing.F) {
	f.Add([]byte("\x1b[1098::93;5:1;2u"))
	f.Add([]byte("\x1b[27;5;93~x"))
	f.Fuzz(func(t *testing.T, input []byte) {
		key, size := ParseKey(input)
		if again, same := ParseKey(input[:size]); again != key || same != size {
			t.Fatalf("%q is %+v, but its first %d bytes are %+v", input, key, size, again)
		}
		if before, found := cutDetach(input); !bytes.HasPrefix(input, before) || found == (len(before) == len(input)) {
			t.Fatalf("%q is cut to %q, %v", input, before, found)
		}
	})
}
