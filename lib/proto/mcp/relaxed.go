package mcp

import "bytes"

// strict blanks out the comments and trailing commas that editors allow in
// their own lists of servers. Every line keeps its number.
func strict(data []byte) []byte { return blank(data, true) }

func withoutComments(data []byte) []byte { return blank(data, false) }

func blank(data []byte, trailingCommas bool) []byte {
	data = bytes.Clone(data)
	comma := -1 // the last one, if nothing has followed it
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
		case c == '/':
			length := commentLength(data[i:])
			if length == 0 { // for the decoder to report
				return data
			}
			for j := range length {
				if data[i+j] != '\n' {
					data[i+j] = ' '
				}
			}
		case c == ',':
			comma = i
		case (c == '}' || c == ']') && comma >= 0 && trailingCommas:
			data[comma], comma = ' ', -1
		case c == '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
			fallthrough
		default:
			comma = -1
		}
	}
	return data
}

// commentLength returns that of the comment which data starts with, or 0.
func commentLength(data []byte) int {
	if bytes.HasPrefix(data, []byte("//")) {
		if end := bytes.IndexAny(data, "\r\n"); end >= 0 {
			return end
		}
		return len(data)
	}
	if rest, ok := bytes.CutPrefix(data, []byte("/*")); ok {
		if end := bytes.Index(rest, []byte("*/")); end >= 0 {
			return end + len("/**/")
		}
	}
	return 0
}
