package screen

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"termlings/lib/sys/text"
)

const (
	maxTitle  = 1 << 10
	maxReport = 1 << 16
)

// oscResets pairs the commands whose effect lasts with what takes it back.
var oscResets = [...]struct{ command, reset string }{
	{"4", "104"}, {"10", "110"}, {"11", "111"}, {"12", "112"}, // colours
	{"8", "8;;"}, // an open hyperlink
}

// doOSC carries out an operating system command and reports whether to forward it.
func (s *Screen) doOSC(body, terminator string) bool {
	if !utf8.ValidString(body) || strings.ContainsFunc(body, isC1) {
		return false
	}
	command, argument, _ := strings.Cut(body, ";")
	switch command {
	case "0", "2":
		s.title = strings.Clone(text.Safe(strings.ToValidUTF8(argument[:min(len(argument), maxTitle)], "")))
	case "7501":
		if strings.HasPrefix(argument, "?") {
			s.effects.Reply = append(s.effects.Reply, "\x1b]7501;?"+terminator...)
			return false
		}
		if report := parseReport(argument); report.State != "" && len(argument) <= maxReport {
			s.effects.Reports = append(s.effects.Reports, report)
		}
	case "4", "10", "11", "12", "22", "52": // colours, pointer shape, clipboard
		if strings.Contains(argument, "?") {
			return false
		}
	case "99": // kitty's notifications, some of which ask for an answer
		keys, _, _ := strings.Cut(argument, ";")
		for _, asks := range []string{"p=?", "p=alive", "c=1", "report"} {
			if strings.Contains(keys, asks) {
				return false
			}
		}
	case "1", "7", "8", "9", "104", "110", "111", "112", "133", "777":
		// icon name, folder, hyperlink, notifications, colour resets, prompt marks
	default:
		return false
	}
	for i, lasting := range oscResets {
		if command == lasting.command {
			s.touched |= 1 << i
		}
	}
	return true
}

func parseReport(pairs string) (r Report) {
	for pair := range strings.SplitSeq(pairs, ":") {
		switch key, value, _ := strings.Cut(pair, "="); key {
		case "state":
			r.State = value
		case "kind":
			r.Kind = value
		case "id":
			r.ID = value
		case "msg":
			if message, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(value, "=")); err == nil {
				r.Message = strings.ToValidUTF8(string(message), "\ufffd")
			}
		}
	}
	return r
}
