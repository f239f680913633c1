package screen

import "unicode/utf8"

const (
	bel = 0x07
	esc = 0x1b
	del = 0x7f

	maxSequence = 256     // bytes in an escape or control sequence
	maxString   = 1 << 20 // bytes in an OSC string, which may carry a clipboard
)

type state int

const (
	ground state = iota
	inEscape
	inCSI
	inOSC
	inString     // DCS, APC, PM or SOS, all of which are skipped
	afterOSCStop // ESC has come, and a backslash completes the string
)

// A parser holds whatever is unfinished at the end of a piece of output.
type parser struct {
	state    state
	sequence []byte
	tooLong  bool
	partial  []byte // the first bytes of a character
	csi      csi
}

// Feed applies the next piece of the program's output, which may start or end
// anywhere. The slices in the result are valid until the next Feed.
func (s *Screen) Feed(p []byte) Effects {
	e := &s.effects
	*e = Effects{Reply: e.Reply[:0], Forward: e.Forward[:0], Reports: e.Reports[:0]}
	for len(p) > 0 {
		switch {
		case len(s.parser.partial) > 0:
			p = s.finishCharacter(p)
		case s.parser.state == ground:
			p = s.feedText(p)
		default:
			p = s.feedSequence(p)
		}
	}
	return *e
}

func (s *Screen) forward(p ...byte) { s.effects.Forward = append(s.effects.Forward, p...) }

// feedText takes text and controls up to the first byte that cannot be
// forwarded as it is, deals with that, and returns the rest.
func (s *Screen) feedText(p []byte) []byte {
	i := 0
	for i < len(p) {
		if b := p[i]; b >= ' ' && b < del {
			start := i
			for i++; i < len(p) && p[i]-' ' < del-' '; i++ {
			}
			s.printASCII(p[start:i])
		} else if b > del {
			r, size := utf8.DecodeRune(p[i:])
			if size == 1 || isC1(r) {
				break
			}
			s.print(r)
			i += size
		} else if s.control(b) {
			i++
		} else {
			break
		}
	}
	s.forward(p[:i]...)
	if i == len(p) {
		return nil
	}
	if p[i] == esc {
		s.begin()
	} else if p[i] > del {
		s.parser.partial = append(s.parser.partial, p[i])
		return s.finishCharacter(p[i+1:])
	}
	return p[i+1:]
}

// finishCharacter completes a character that is split, damaged or a C1 control.
func (s *Screen) finishCharacter(p []byte) []byte {
	partial := s.parser.partial
	for !utf8.FullRune(partial) {
		if len(p) == 0 {
			s.parser.partial = partial
			return nil
		}
		if p[0]&0xc0 != 0x80 {
			break
		}
		partial = append(partial, p[0])
		p = p[1:]
	}
	s.parser.partial = partial[:0]
	if r, _ := utf8.DecodeRune(partial); !isC1(r) {
		s.print(r)
		s.effects.Forward = utf8.AppendRune(s.effects.Forward, r)
	}
	return p
}

// isC1 finds the controls that some terminals take for the start of a sequence.
func isC1(r rune) bool { return r >= 0x80 && r < 0xa0 }

// control carries out a C0 control and reports whether to forward it.
func (s *Screen) control(b byte) bool {
	c := &s.cursor
	s.adjacent = false
	switch b {
	case '\r':
		c.col, c.pendingWrap = 0, false
	case '\n', '\v', '\f':
		s.index()
		if s.newline {
			c.col = 0
		}
	case '\b':
		s.moveTo(c.col-1, c.row)
	case '\t':
		s.tab(1, 1)
	case 0x0e: // SO
		c.charset = 1
	case 0x0f: // SI
		c.charset = 0
	default:
		return b == bel
	}
	return true
}

func (s *Screen) begin() {
	p := &s.parser
	p.state = inEscape
	p.sequence = append(p.sequence[:0], esc)
	p.tooLong = false
}

func (p *parser) collect(b byte, limit int) {
	if len(p.sequence) < limit {
		p.sequence = append(p.sequence, b)
	} else {
		p.tooLong = true
	}
}

// feedSequence takes bytes until the sequence ends, and returns the rest.
func (s *Screen) feedSequence(rest []byte) []byte {
	const cancel, substitute = 0x18, 0x1a
	p := &s.parser
	for i, b := range rest {
		switch {
		case p.state == ground:
			return rest[i:]
		case p.state == afterOSCStop && b == '\\':
			s.finishOSC("\x1b\\")
		case p.state == afterOSCStop:
			s.begin()
			return rest[i:]
		case b == cancel || b == substitute:
			p.state = ground
		case b == esc && p.state == inOSC:
			p.state = afterOSCStop
		case b == esc:
			s.begin()
		case b == bel && p.state == inOSC:
			s.finishOSC("\a")
		case p.state == inString || b == del:
		case p.state == inOSC:
			if b >= ' ' {
				p.collect(b, maxString)
			}
		case b < ' ':
			if s.control(b) {
				s.forward(b)
			}
		case b > del: // text cuts a sequence short
			p.state = ground
			return rest[i:]
		default:
			p.collect(b, maxSequence)
			if b >= '@' || b >= '0' && p.state == inEscape {
				s.finishSequence(b)
			}
		}
	}
	return nil
}

func (s *Screen) finishSequence(final byte) {
	p := &s.parser
	control := p.state == inCSI
	p.state, s.adjacent = ground, false
	switch {
	case p.tooLong:
	case control:
		if p.csi.parse(p.sequence[2:]) && s.doCSI(&p.csi) {
			s.forward(p.sequence...)
		}
	case len(p.sequence) == 2 && final == '[':
		p.state = inCSI
	case len(p.sequence) == 2 && final == ']':
		p.state = inOSC
	case s.doEscape(p.sequence[1:]):
		s.forward(p.sequence...)
	}
}

func (s *Screen) finishOSC(terminator string) {
	p := &s.parser
	p.state, s.adjacent = ground, false
	if !p.tooLong && s.doOSC(string(p.sequence[2:]), terminator) {
		s.effects.Forward = append(append(s.effects.Forward, p.sequence...), terminator...)
	}
	if cap(p.sequence) > 16*maxSequence {
		p.sequence = nil
	}
}

// doEscape carries out what follows ESC and reports whether to forward it.
func (s *Screen) doEscape(body []byte) bool {
	c := &s.cursor
	switch string(body) {
	case "7":
		s.page.saved = *c
	case "8":
		s.restoreCursor()
	case "D":
		s.index()
	case "E":
		s.wrap()
	case "H":
		s.tabs[c.col] = true
	case "M":
		s.reverseIndex()
	case "c":
		s.reset()
	case "=", ">":
		s.keypad = body[0] == '='
	case "(0", "(B", ")0", ")B":
		c.drawing[body[0]-'('] = body[1] == '0'
	case "P", "X", "^", "_", "k": // k is the window name of screen and tmux
		s.parser.state = inString
		return false
	default:
		return false
	}
	return true
}
