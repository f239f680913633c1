package guard

import "strings"

// A command is one simple command of a script, with its quotes removed.
type command struct {
	words     []string
	redirects []string // the files that it reads or writes
	input     string   // a here-document or here-string
	piped     bool     // it reads the output of the command before it
	inner     []string // the scripts of its substitutions
}

// A parser reads enough of the shell's grammar to tell commands from text.
type parser struct {
	rest     string
	commands []*command
	current  *command
	pending  []document
	depth    int
	tooDeep  bool
}

// A document is a here-document whose text starts on the next line.
type document struct {
	end   string
	owner *command
}

const deepest = 8

// parse fails for a script whose substitutions nest too deeply.
func parse(script string) ([]*command, bool) {
	p := parser{rest: script, current: new(command)}
	for p.rest != "" {
		p.step()
	}
	p.finish()
	return p.commands, !p.tooDeep
}

func (p *parser) take(prefixes ...string) bool {
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(p.rest, prefix); ok {
			p.rest = rest
			return true
		}
	}
	return false
}

func (p *parser) finish() {
	if len(p.current.words)+len(p.current.redirects) > 0 {
		p.commands = append(p.commands, p.current)
		p.current = new(command)
	}
}

func (p *parser) step() {
	switch c := p.current; {
	case p.take(" ", "\t", "\r", "\\\n"):
	case p.take("#"):
		comment, _, _ := strings.Cut(p.rest, "\n")
		p.rest = p.rest[len(comment):]
	case p.take("\n"):
		p.finish()
		p.readDocuments()
	case p.take("<(", ">("):
		c.inner = append(c.inner, p.enclosed())
	case p.take("<<<"):
		c.input = p.word()
	case p.take("<<-", "<<"):
		p.pending = append(p.pending, document{p.word(), c})
	case p.take("&>>", "&>", ">>", ">&", ">|", "<>", "<&", ">", "<"):
		c.redirects = append(c.redirects, p.word())
	case p.take("||", "&&", ";", "&", "(", ")"):
		p.finish()
	case p.take("|&", "|"):
		p.finish()
		p.current.piped = true
	default:
		word := p.word()
		if descriptor := len(word) == 1 && word[0] >= '0' && word[0] <= '9'; !descriptor || !strings.HasPrefix(p.rest, ">") && !strings.HasPrefix(p.rest, "<") {
			c.words = append(c.words, word)
		}
	}
}

func (p *parser) readDocuments() {
	for _, d := range p.pending {
		start, size := p.rest, 0
		for p.rest != "" {
			var line string
			line, p.rest, _ = strings.Cut(p.rest, "\n")
			if strings.TrimSpace(line) == d.end {
				break
			}
			size = len(start) - len(p.rest)
		}
		d.owner.input = start[:size]
	}
	p.pending = nil
}

func (p *parser) word() string {
	var word strings.Builder
	p.rest = strings.TrimLeft(p.rest, " \t")
	for quoted := false; p.rest != ""; {
		switch {
		case !quoted && strings.IndexByte(" \t\r\n;&|()<>", p.rest[0]) >= 0:
			return word.String()
		case p.take("\\\n"):
		case p.take(`"`):
			quoted = !quoted
		case !quoted && p.take("'"):
			word.WriteString(p.until("'"))
		case p.take("$("):
			p.current.inner = append(p.current.inner, p.enclosed())
			word.WriteString(substitution)
		case p.take("`"):
			p.current.inner = append(p.current.inner, p.until("`"))
			word.WriteString(substitution)
		default:
			if len(p.rest) > 1 {
				p.take(`\`)
			}
			word.WriteByte(p.rest[0])
			p.rest = p.rest[1:]
		}
	}
	return word.String()
}

// substitution stands in a word for the output of a command.
const substitution = "$_"

func (p *parser) until(end string) (before string) {
	before, p.rest, _ = strings.Cut(p.rest, end)
	return before
}

// enclosed returns the script up to the parenthesis that closes an open one.
func (p *parser) enclosed() string {
	inner := parser{rest: p.rest, current: new(command), depth: p.depth + 1, tooDeep: p.depth == deepest}
	for open := 1; inner.rest != "" && !inner.tooDeep; inner.step() {
		switch inner.rest[0] {
		case '(':
			open++
		case ')':
			open--
			if open == 0 {
				script := p.rest[:len(p.rest)-len(inner.rest)]
				p.rest = inner.rest[1:]
				return script
			}
		}
	}
	script := p.rest
	p.rest, p.tooDeep = "", inner.tooDeep
	return script
}
