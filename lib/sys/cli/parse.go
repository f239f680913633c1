package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
)

const maxStdin = 16 << 20

// A commandLine is the arguments of one action, sorted by kind.
type commandLine struct {
	inputs                []*input
	flags                 []assignment
	words, tail, params   []string
	help, json, stdinJSON bool

	record    reflect.Value
	given     map[*input]bool
	stdinUsed bool
}

type assignment struct {
	input *input
	value string
}

// splitFlag recognises -name and --name, with or without =value. A word such as
// "-5", "- first item" or "--force is risky" is not a flag.
func splitFlag(arg string) (name, value string, joined, isFlag bool) {
	name, dashed := strings.CutPrefix(arg, "-")
	name, value, joined = strings.Cut(strings.TrimPrefix(name, "-"), "=")
	startsWithLetter := name != "" && name[0]|0x20 >= 'a' && name[0]|0x20 <= 'z'
	return name, value, joined, dashed && startsWithLetter && !strings.ContainsAny(name, " \t\n")
}

// scan reads on after an error, so that --help is seen wherever it stands.
func scan(inputs []*input, args []string) (line *commandLine, firstErr error) {
	line = &commandLine{inputs: inputs}
	takesTail := slices.ContainsFunc(inputs, func(in *input) bool { return in.is("tail") })
	for len(args) > 0 {
		_, _, _, isFlag := splitFlag(args[0])
		switch {
		case args[0] == "--" && takesTail:
			line.tail, args = args[1:], nil
		case args[0] == "--":
			line.words = append(line.words, args[1:]...)
			args = nil
		case !isFlag && takesTail && !hasPositional(inputs):
			line.tail, args = args, nil
		case !isFlag:
			line.words = append(line.words, args[0])
			args = args[1:]
		default:
			used, err := line.scanFlag(args)
			args = args[used:]
			if firstErr == nil {
				firstErr = err
			}
		}
	}
	return line, firstErr
}

func (l *commandLine) scanFlag(args []string) (used int, err error) {
	name, value, joined, _ := splitFlag(args[0])
	in := findInput(l.inputs, name)
	used = 1
	if !joined && (in != nil && !in.isSwitch() || in == nil && name == "params") {
		if len(args) < 2 || args[1] == "--" || l.isKnownFlag(args[1]) {
			return 1, fmt.Errorf("--%s needs a value", name)
		}
		value, used = args[1], 2
	} else if !joined {
		value = "true"
	}
	switch {
	case in != nil:
		l.flags = append(l.flags, assignment{in, value})
	case name == "params":
		l.params = append(l.params, value)
	case l.sharedSwitch(name) != nil:
		*l.sharedSwitch(name) = value != "false" && value != "0"
	default:
		return used, l.unknownFlag(name)
	}
	return used, nil
}

func (l *commandLine) sharedSwitch(name string) *bool {
	switch name {
	case "help", "h":
		return &l.help
	case "json":
		return &l.json
	case "stdin-json":
		return &l.stdinJSON
	}
	return nil
}

func (l *commandLine) isKnownFlag(arg string) bool {
	name, _, _, isFlag := splitFlag(arg)
	return isFlag && (l.sharedSwitch(name) != nil || findInput(l.inputs, name) != nil)
}

func (l *commandLine) unknownFlag(name string) error {
	err := fmt.Errorf("unknown flag --%s", name)
	known := []string{"json", "help", "params", "stdin-json"}
	for _, in := range l.inputs {
		known = append(known, in.flag())
	}
	if near := text.Nearest(name, known); near != "" {
		return diag.Hint(err, "did you mean --%s?", near)
	}
	if slices.ContainsFunc(l.inputs, func(in *input) bool { return in.is("text") || in.is("tail") }) {
		return diag.Hint(err, "if it is not meant for this command, put -- before it; --help lists the flags")
	}
	return err
}

// fill stores everything given, then the defaults, in record.
func (l *commandLine) fill(record reflect.Value) error {
	l.record, l.given = record, map[*input]bool{}
	for _, step := range []func() error{l.fillJSON, l.fillFlags, l.fillWords, l.fillDefaults} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (l *commandLine) fillJSON() error {
	for _, params := range l.params {
		if err := l.fillObject("--params", []byte(params)); err != nil {
			return err
		}
	}
	if !l.stdinJSON {
		return nil
	}
	if IsTerminal(os.Stdin) {
		return diag.Hint(errors.New("--stdin-json reads standard input, which is a terminal"), "pipe a JSON object in")
	}
	body, err := l.readStdin()
	if err != nil {
		return err
	}
	return l.fillObject("standard input", body)
}

func (l *commandLine) fillObject(source string, data []byte) error {
	var object jsonx.Object
	if len(bytes.TrimSpace(data)) == 0 {
		return fmt.Errorf("%s is empty, and must be a JSON object", source)
	}
	if !utf8.Valid(data) {
		return errNotUTF8(source)
	}
	if err := jsonx.Unmarshal(data, &object); err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	if object == nil {
		return fmt.Errorf("%s must be a JSON object", source)
	}
	for _, member := range object {
		in := findInput(l.inputs, member.Key)
		if in == nil {
			var keys []string
			for _, in := range l.inputs {
				keys = append(keys, in.key)
			}
			return fmt.Errorf("%s: %w", source, diag.Unknown("key", member.Key, keys, "this action takes the keys ["+strings.Join(keys, ", ")+"]"))
		}
		given, err := in.setJSON(l.record, member.Value)
		if err != nil {
			return fmt.Errorf("%s: %w", source, err)
		}
		l.given[in] = given
	}
	return nil
}

func (l *commandLine) fillFlags() error {
	for _, flag := range l.flags {
		if err := l.assign(flag.input, flag.value); err != nil {
			return err
		}
	}
	return nil
}

func (l *commandLine) fillWords() error {
	words := l.words
	for _, in := range l.inputs {
		var taken []string
		switch {
		case in.is("tail"):
			taken = l.tail
		case len(words) == 0 || l.given[in] && in.typ != listType:
		case in.is("arg"):
			taken, words = words[:1], words[1:]
		case in.is("rest") && (in.typ == listType || in.typ == pairsType):
			taken, words = words, nil
		case in.is("rest"):
			taken = []string{strings.Join(words, " ")}
			words = nil
		}
		for _, word := range taken {
			if err := l.assign(in, word); err != nil {
				return err
			}
		}
	}
	if len(words) > 0 {
		return fmt.Errorf("unexpected word %q", words[0])
	}
	return nil
}

func (l *commandLine) assign(in *input, word string) error {
	if word == "-" && in.is("text") {
		data, err := l.readStdin()
		if err != nil {
			return err
		}
		word = strings.TrimRight(string(data), "\r\n")
	}
	// The tail is another program's command line, which is passed on as it is.
	if !in.is("tail") && !utf8.ValidString(word) {
		return errNotUTF8(in.label())
	}
	l.given[in] = true
	return in.set(l.record, word)
}

func errNotUTF8(argument string) error {
	return diag.Hint(fmt.Errorf("%s is not UTF-8 text", argument), "use a UTF-8 locale, or convert it with: iconv -f ENCODING -t UTF-8")
}

func (l *commandLine) fillDefaults() error {
	for _, in := range l.inputs {
		v := reflect.Indirect(l.record.FieldByIndex(in.index))
		blank := !l.given[in] || v.Kind() == reflect.String && strings.TrimSpace(v.String()) == "" || in.typ == listType && v.Len() == 0
		if fallback := in.tag.Get("default"); blank && fallback != "" {
			if err := in.set(l.record, fallback); err != nil {
				return err
			}
		} else if blank && in.is("required") {
			return fmt.Errorf("%s is missing or empty", in.label())
		}
	}
	return nil
}

func (l *commandLine) readStdin() ([]byte, error) {
	if l.stdinUsed {
		return nil, errors.New("standard input can be read only once")
	}
	l.stdinUsed = true
	return ReadStdin()
}

// ReadStdin returns all of standard input as UTF-8, up to a limit of 16 MiB.
func ReadStdin() ([]byte, error) {
	OpenStdin()
	data, err := io.ReadAll(io.LimitReader(os.Stdin, maxStdin+1))
	if len(data) > maxStdin {
		return nil, diag.Hint(fmt.Errorf("standard input is larger than the limit of %d MiB", maxStdin>>20),
			"save it to a file and give the file's name in the text")
	}
	if err != nil {
		return nil, err
	}
	return text.UTF8(text.Stdin, data)
}

// OpenStdin must precede any other use of [os.Stdin] by a tool whose call may
// come from a sandbox.
func OpenStdin() {
	if relay != nil {
		relay.RequestInput()
	}
}
