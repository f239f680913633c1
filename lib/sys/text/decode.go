package text

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Stdin is the name to give [UTF8] and [Decode] for standard input.
const Stdin = "standard input"

// An EncodingError says where text is in no encoding that we read.
type EncodingError struct {
	Name string // a path, or [Stdin]
	Line int
}

func (e *EncodingError) Error() string { return fmt.Sprintf("%s:%d: %s", e.Name, e.Line, e.Reason()) }

// Reason is the message without its place. It holds the remedy itself, since a
// warning is shown without a hint.
func (e *EncodingError) Reason() string {
	command := "iconv -f ENCODING -t UTF-8"
	if e.Name != Stdin {
		// Writing straight to the file would empty it, and mv would lose its mode.
		command += fmt.Sprintf(" %[1]s >%[2]s && cat %[2]s >%[1]s && rm %[2]s", Quote(e.Name), Quote(e.Name+".utf8"))
	}
	return "not UTF-8 text; convert it with: " + command + " (ENCODING is what it was saved in, such as WINDOWS-1252, GBK or UTF-16LE)"
}

// UTF8 returns a user's text as UTF-8 without a byte order mark. The text must
// be UTF-8, or UTF-16 with a byte order mark; otherwise the error is an
// [*EncodingError]. A NUL is refused too, because UTF-16 without the mark would
// often pass for UTF-8.
func UTF8(name string, data []byte) ([]byte, error) {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		data = fromUTF16(data[2:], binary.LittleEndian)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		data = fromUTF16(data[2:], binary.BigEndian)
	default:
		data = bytes.TrimPrefix(data, []byte("\ufeff"))
	}
	if Valid(data) {
		return data, nil
	}
	number := 1
	for line := range strings.Lines(toLF(string(data))) {
		if !Valid([]byte(line)) {
			break
		}
		number++
	}
	return nil, &EncodingError{name, number}
}

// Valid reports whether data is UTF-8 and has no NUL.
func Valid(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }

// Decode is [UTF8] with every kind of line end turned into LF.
func Decode(name string, data []byte) (string, error) {
	data, err := UTF8(name, data)
	return toLF(string(data)), err
}

// Lossy is [Decode] for what cannot be refused, such as a terminal's input or a
// program's output. Bytes that are not UTF-8 become U+FFFD.
func Lossy(s string) string {
	return toLF(strings.ToValidUTF8(strings.TrimPrefix(s, "\ufeff"), "\ufffd"))
}

func toLF(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

// fromUTF16 ends its result with a NUL at the first fault, for UTF8 to find.
func fromUTF16(data []byte, order binary.ByteOrder) (out []byte) {
	for len(data) >= 2 {
		r := rune(order.Uint16(data))
		data = data[2:]
		if utf16.IsSurrogate(r) {
			if len(data) < 2 {
				return append(out, 0)
			}
			r = utf16.DecodeRune(r, rune(order.Uint16(data)))
			if r == utf8.RuneError {
				return append(out, 0)
			}
			data = data[2:]
		}
		out = utf8.AppendRune(out, r)
	}
	if len(data) > 0 {
		return append(out, 0)
	}
	return out
}
