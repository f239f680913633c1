package environ

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/text"
)

// A Variable is one assignment.
type Variable struct {
	Key, Value string

	first, last int // its lines, from 0
}

// Read returns the variables of the file at path. A missing file has none. A
// malformed line costs a warning, which never quotes it.
func Read(path string) ([]Variable, error) {
	data, err := disk.Settings.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return Parse(path, data)
}

// Parse is [Read] for content that has been read from path.
func Parse(path string, data []byte) ([]Variable, error) {
	decoded, err := text.Decode(path, data)
	if err != nil {
		return nil, err
	}
	return parse(path, strings.Split(decoded, "\n")), nil
}

func parse(path string, lines []string) (variables []Variable) {
	seen, skipped := map[string]bool{}, 0
	skip := func(i int, what string) {
		const named = 20
		skipped++
		if skipped <= named {
			diag.Warnf("%s:%d: skipped %s", path, i+1, what)
		} else if skipped == named+1 {
			diag.Warnf("%s: skipped further lines", path)
		}
	}
	for i := 0; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		if line == "" || line[0] == '#' {
			continue
		}
		key, value, found := strings.Cut(lines[i], "=")
		if words := strings.Fields(key); len(words) == 2 && words[0] == "export" {
			key = words[1]
		}
		v := Variable{Key: strings.TrimSpace(key), first: i}
		if !found || CheckKey(v.Key) != nil {
			skip(i, "a line that is not KEY=value")
			continue
		}
		var extra int
		if v.Value, extra, found = parseValue(value, lines[i+1:]); !found {
			skip(i, v.Key+", whose quote is not closed at the end of a line")
			continue
		}
		i += extra
		v.last = i
		if !seen[v.Key] {
			variables = append(variables, v)
			seen[v.Key] = true
		}
	}
	return variables
}

// parseValue also returns how many of the following lines the value took.
func parseValue(raw string, following []string) (value string, extra int, ok bool) {
	s := strings.TrimLeft(raw, " \t")
	extra = pemLines(s, following)
	if extra > 0 {
		return strings.TrimSpace(s + "\n" + strings.Join(following[:extra], "\n")), extra, true
	}
	if s == "" || s[0] != '"' && s[0] != '\'' {
		return strings.TrimSpace(withoutComment(raw)), 0, true
	}
	var out []byte
	for quote, s := s[0], s[1:]; ; s, extra = following[extra], extra+1 {
		for i := 0; i < len(s); i++ {
			if s[i] == quote {
				return string(out), extra, strings.TrimSpace(withoutComment(" "+s[i+1:])) == ""
			}
			if quote == '"' && s[i] == '\\' && i+1 < len(s) && strings.IndexByte(escaped, s[i+1]) >= 0 {
				i++
			}
			out = append(out, s[i])
		}
		out = append(out, '\n')
		if extra == len(following) {
			return "", 0, false
		}
	}
}

// pemLines returns how many of the following lines belong to a PEM block that was
// pasted without quotes. Its last line of base64 would pass for a variable.
func pemLines(first string, following []string) int {
	if !strings.HasPrefix(first, "-----BEGIN ") || strings.Contains(first, "-----END ") {
		return 0
	}
	for i, line := range following {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "-----END ") {
			return i + 1
		} else if strings.ContainsAny(strings.TrimRight(line, "="), "=_") {
			break // another variable: the block was cut short
		}
	}
	return 0
}

const escaped = "\"\\$`"

func withoutComment(s string) string {
	s, _, _ = strings.Cut(s, " #")
	s, _, _ = strings.Cut(s, "\t#")
	return s
}

func find(variables []Variable, key string) int {
	return slices.IndexFunc(variables, func(v Variable) bool { return v.Key == key })
}

// CheckKey returns an error unless key can name a variable.
func CheckKey(key string) error {
	if key == "" || key[0] >= '0' && key[0] <= '9' || strings.ContainsFunc(key, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	}) {
		return diag.Hint(fmt.Errorf("%q cannot name a variable", key), "use letters, digits and _, and do not start with a digit")
	}
	return nil
}

// Set stores one variable in the file at path, which only its owner can then
// read. Other lines stay as they are.
func Set(path, key, value string) error {
	if err := CheckKey(key); err != nil {
		return err
	}
	if strings.ContainsRune(value, 0) {
		return fmt.Errorf("the value for %s holds a NUL byte, which no variable can", key)
	}
	lock, err := disk.Acquire(path)
	if err != nil {
		return err
	}
	defer lock.Release()
	data, err := disk.Settings.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if data, err = withVariable(path, data, key, value); err != nil {
		return err
	}
	return lock.Replace(data, disk.Secret)
}

func withVariable(path string, data []byte, key, value string) ([]byte, error) {
	content, err := text.Decode(path, data)
	if err != nil {
		return nil, err
	}
	if !text.Valid([]byte(value)) {
		return nil, fmt.Errorf("the value of %s is not UTF-8 text", key)
	}
	var lines []string
	if content != "" {
		lines = strings.Split(strings.TrimSuffix(content, "\n"), "\n")
	}
	value = text.Lossy(value)
	line, wanted := key+"="+quote(value), parse(path, lines)
	if i := find(wanted, key); i >= 0 {
		lines = slices.Replace(lines, wanted[i].first, wanted[i].last+1, line)
		wanted[i].Value = value
	} else {
		lines = append(lines, line)
		wanted = append(wanted, Variable{Key: key, Value: value})
	}
	data = []byte(strings.Join(lines, "\n") + "\n")
	same := func(a, b Variable) bool { return a.Key == b.Key && a.Value == b.Value }
	if !slices.EqualFunc(parse(path, strings.Split(string(data), "\n")), wanted, same) {
		return nil, diag.Hint(fmt.Errorf("%s has a quote or PEM block that is left open, and would take in %s", path, key), "close it and try again; the file was left as it is")
	}
	return data, disk.Settings.Fits(path, int64(len(data)))
}

// quote keeps the file safe for a shell to source.
func quote(value string) string {
	if value == "" || text.Quote(strings.ReplaceAll(value, "=", "_"))[0] != '\'' {
		return value
	}
	for _, special := range "\\\"$`" {
		value = strings.ReplaceAll(value, string(special), `\`+string(special))
	}
	return `"` + value + `"`
}
