package source

import (
	"slices"
	"strings"
)

const (
	module       = "termlings/design"
	importAdvice = `write import { Screen, Frame, Text, Image } from "` + module + `"`
	fileAdvice   = "a design holds only its import, 'export const meta', 'export const props' and 'export default function'"
	paramAdvice  = "take props by name, as in function Card({ title, site }), with no types; defaults go in 'export const props'"
	bodyAdvice   = "a design is not run, so its function only returns one <Screen>"
)

type parser struct {
	scanner
	*Issues
	design   *Design
	elements int
	ids      map[string]int // the line of each
	// incomplete is whether an export could not be read.
	incomplete bool
}

// file goes on after a statement that it cannot read, so that one pass reports
// all that must be changed.
func (p *parser) file() {
	exported, failed := map[string]bool{}, false
	for p.rest != "" && len(p.Errors) < maxIssues {
		start := p.scanner
		if !p.attempt(func() { p.skip(); start = p.scanner; p.statement(exported) }) {
			failed, p.scanner = true, start
			p.skipToLine("export ", "import ", "const ", "let ", "function ", "interface ", "type ")
		}
	}
	if !exported["default"] && !failed {
		p.Errorf(1, `the file draws nothing; add export default function Card() { return <Screen id="page" /> }`)
	}
	if p.incomplete || p.rest != "" {
		p.design.Root, p.Warnings = nil, nil // they may only follow from the error
	}
}

// attempt reports whether read came to its end, and otherwise records why not.
func (p *parser) attempt(read func()) (ended bool) {
	defer func() {
		switch stopped := recover().(type) {
		case nil:
		case syntaxError:
			p.Errorf(stopped.line, "%s", stopped.message)
		default:
			panic(stopped)
		}
	}()
	read()
	return true
}

func (p *parser) statement(exported map[string]bool) {
	switch line := p.line; {
	case p.rest == "", p.accept(";"):
	case p.accept("import"):
		p.imports()
	case p.accept("export"):
		before := p.incomplete
		p.incomplete = true
		name := p.export()
		if exported[name] {
			stopAt(line, "there is more than one export of %s; remove one", name)
		}
		exported[name], p.incomplete = true, before
	default:
		p.stop("%s is not supported; %s", p.next(), fileAdvice)
	}
}

func (p *parser) imports() {
	p.expect("{", importAdvice)
	p.list("}", importAdvice, func() { p.name() })
	p.expect("from", importAdvice)
	if !p.atString() {
		p.stop("expected a module, not %s; %s", p.next(), importAdvice)
	}
	if from := p.quoted(); from != module {
		p.Errorf(p.line, "%q cannot be imported; copy what you need into this file, which imports only from %q", from, module)
	}
}

// export reads one export, and returns its name.
func (p *parser) export() string {
	if p.accept("default") {
		p.function()
		return "default"
	}
	start := p.scanner
	if !p.accept("const") || !p.at("meta") && !p.at("props") {
		start.stop("the export of %s is not supported; %s", start.next(), fileAdvice)
	}
	name := p.name()
	p.expect("=", "types are not supported, so write export const "+name+" = { ... }")
	v := p.value(0)
	v.key = name
	if name == "meta" {
		p.meta(v)
	} else {
		p.props(v)
	}
	return name
}

func (p *parser) function() {
	p.expect("function", "write export default function Card({ title }) { return ... }")
	p.name()
	p.expect("(", paramAdvice)
	if p.accept("{") {
		p.list("}", paramAdvice, p.param)
		p.accept(",")
	}
	if p.at(":") {
		p.Errorf(p.line, "%s is a type; %s", p.next(), paramAdvice)
		p.takeWhile(func(r rune) bool { return r != ')' })
	}
	p.expect(")", paramAdvice)
	if p.at(":") {
		p.Errorf(p.line, "a return type is not supported, so remove it")
		p.takeWhile(func(r rune) bool { return r != '{' })
	}
	p.expect("{", bodyAdvice)
	if !p.at("return") && strings.Contains(p.rest, "return (") {
		p.Errorf(p.line, "%s is code; %s", p.next(), bodyAdvice)
		p.take(strings.Index(p.rest, "return ("))
	}
	p.expect("return", bodyAdvice)
	parenthesised := p.accept("(")
	if !p.at("<") {
		p.stop("expected an element, not %s; %s", p.next(), bodyAdvice)
	}
	p.design.Root = p.element(0)
	if parenthesised {
		p.expect(")", bodyAdvice)
	}
	p.accept(";")
	p.expect("}", bodyAdvice)
}

func (p *parser) param() {
	name := p.name()
	if name == "" {
		p.stop("expected the name of a prop, not %s; %s", p.next(), paramAdvice)
	}
	p.design.Params = append(p.design.Params, name)
	if len(p.design.Params) > maxProps {
		p.stop("a design has at most %d props", maxProps)
	}
	if p.accept("=") {
		p.Errorf(p.line, "%s has a default here; defaults go in 'export const props'", name)
		p.value(0)
	}
}

// braces reads what follows an opening brace in JSX: nothing, a string or a
// prop. Other code costs an error, and the reading goes on after it.
func (p *parser) braces() (part Part) {
	p.skip()
	start := p.scanner
	if p.atString() {
		part.Literal = p.quoted()
	} else if word := p.name(); strings.Trim(word, "0123456789") == "" {
		part.Literal = word
	} else {
		part.Prop = word
	}
	if !p.accept("}") {
		p.scanner = start
		p.skipCode()
		return Part{}
	}
	if part.Prop != "" && !slices.Contains(p.design.Params, part.Prop) {
		p.Errorf(start.line, "%s is not defined; add it to the function's parameter, as in ({ %[1]s }), and to 'export const props'", part.Prop)
		return Part{}
	}
	return part
}

// skipCode reports the code at hand, and passes the brace that ends it.
func (p *parser) skipCode() {
	line, shown := p.line, p.next()
	code := p.untilClosingBrace()
	advice := "braces hold only one prop's name or a quoted string"
	switch {
	case strings.HasPrefix(code, "`"):
		advice = "put text and props side by side, as in Hello {name}; a color prop is a class, as in bg-tint"
	case strings.Contains(code, ".map("):
		advice = "write each element out"
	case strings.HasPrefix(code, "props."):
		advice = paramAdvice
	case strings.Contains(code, "&&") || strings.Contains(code, "?") || strings.Contains(code, "||"):
		advice = "pass the finished text as a prop, or make a design for each case"
	}
	p.Errorf(line, "%s is code, and a design is not run; %s", shown, advice)
}

// untilClosingBrace goes by braces alone, as an apostrophe in JSX opens no string.
func (p *parser) untilClosingBrace() string {
	open := 1
	for i := range len(p.rest) {
		switch p.rest[i] {
		case '{':
			open++
		case '}':
			open--
			if open == 0 {
				return p.take(i + 1)
			}
		}
	}
	p.stop(`this { is never closed; to show a brace, write {"{"}`)
	return ""
}
