package source

import (
	"slices"
	"strings"
	"unicode"
)

const tagAdvice = `write an element as <Text id="title">...</Text>, and a < in text as &lt;`

// element reads from an element's < to its end.
func (p *parser) element(depth int) *Element {
	e := &Element{Line: p.line}
	p.elements++
	if p.elements > maxElements {
		p.stop("a design has at most %d elements", maxElements)
	}
	if depth >= maxDepth {
		p.stop("elements are nested more than %d deep", maxDepth)
	}
	p.take(len("<"))
	e.Kind = Kind(p.tagName())
	if e.Kind == "" && !p.at(">") || e.Kind != "" && unicode.IsDigit(rune(e.Kind[0])) {
		stopAt(e.Line, "this < starts no element; %s", tagAdvice)
	}
	known := p.checkKind(e, depth)
	var given []string
	for !p.at(">") && !p.at("/") {
		given = append(given, p.attribute(e, given))
		if len(given) > maxAttributes {
			p.stop("an element has at most %d attributes", maxAttributes)
		}
	}
	if known {
		p.checkRequired(e, given)
	}
	empty := p.accept("/")
	p.expect(">", tagAdvice)
	if !empty {
		p.content(e, depth)
	}
	return e
}

func (p *parser) tagName() string {
	p.skip()
	return p.takeWhile(func(r rune) bool { return inName(r) || r == '-' || r == '.' || r == ':' })
}

func (p *parser) checkKind(e *Element, depth int) (known bool) {
	switch {
	case depth == 0 && e.Kind != Screen:
		p.Errorf(e.Line, "the outermost element is <%s>; make it a <Screen>", e.Kind)
	case depth > 0 && e.Kind == Screen:
		p.Errorf(e.Line, "only the outermost element is a <Screen>; make this a <Frame>")
	case e.Kind == "br":
		p.Errorf(e.Line, `<br> is not supported; write {"\n"}`)
	case !slices.Contains([]Kind{Screen, Frame, Text, Image}, e.Kind):
		p.Errorf(e.Line, "<%s> is not supported, nor is any component; build it of <Frame>, <Text> and <Image>", e.Kind)
	default:
		return true
	}
	return false
}

func (p *parser) checkRequired(e *Element, given []string) {
	switch first, repeated := p.ids[e.ID]; {
	case e.ID == "":
		p.Errorf(e.Line, `this <%s> has no id; add one, as in id="title"`, e.Kind)
	case repeated:
		p.Errorf(e.Line, "the id %q is already used on line %d; give each element its own", e.ID, first)
	default:
		p.ids[e.ID] = e.Line
	}
	if e.Kind == Image && !slices.Contains(given, "src") {
		p.Errorf(e.Line, `this <Image> has no src; add one, as in src="logo.png"`)
	}
}

// attribute reads one attribute into e, and returns its name.
func (p *parser) attribute(e *Element, given []string) string {
	line := p.line
	if p.accept("{") {
		p.untilClosingBrace()
		p.Errorf(line, "a spread is not supported; write each attribute out")
		return ""
	}
	name := p.tagName()
	if name == "" {
		p.stop("expected an attribute or >, not %s; %s", p.next(), tagAdvice)
	}
	if slices.Contains(given, name) {
		p.Errorf(line, "%s is given twice; remove one", name)
	}
	fields := map[string]*string{"id": &e.ID, "className": &e.Class, "bind": &e.Bind, "lang": &e.Lang, "alt": &e.Alt}
	switch field := fields[name]; {
	case name == "src" && e.Kind == Image:
		e.Src = p.attributeValue(name)
	case name == "fitText" && e.Kind == Text:
		e.Fit = p.fitAttribute()
	case field != nil:
		part := p.attributeValue(name)
		*field = strings.TrimSpace(part.Literal)
		if part.Prop != "" {
			p.Errorf(line, "%s cannot come from a prop; write it in quotes", name)
		}
	default:
		p.unknownAttribute(e, name, line)
	}
	if name == "className" {
		e.Class = strings.Join(strings.Fields(e.Class), " ")
		e.ClassLine = line
	}
	return name
}

func (p *parser) unknownAttribute(e *Element, name string, line int) {
	advice := "elements take id, className, bind and lang; <Text> also fitText, and <Image> src and alt"
	switch name {
	case "style", "class", "tw":
		advice = `use classes, as in className="p-4 bg-primary"`
	case "width", "height":
		advice = `use classes, as in className="w-[320px] h-[200px]"`
	}
	p.Errorf(line, "<%s> takes no %s; %s", e.Kind, name, advice)
	if !p.accept("=") {
		return
	}
	if p.accept("{") {
		p.untilClosingBrace()
	} else {
		p.attributeString(name)
	}
}

func (p *parser) attributeValue(name string) Part {
	p.expect("=", "write "+name+`="..."`)
	if p.accept("{") {
		return p.braces()
	}
	return Part{Literal: p.attributeString(name)}
}

// attributeString reads a JSX string, which has entities in place of escapes.
func (p *parser) attributeString(name string) string {
	if !p.atString() {
		p.stop(`expected a quote, not %s; write %s="..." with straight quotes`, p.next(), name)
	}
	quote := p.take(1)
	end := strings.Index(p.rest, quote)
	if end < 0 {
		p.stop("the value of %s has no closing %s", name, quote)
	}
	return decodeEntities(p.take(end + 1)[:end])
}

func (p *parser) fitAttribute() *Fit {
	const advice = "write fitText={{ min: 24, maxLines: 3 }}"
	if !p.accept("=") {
		return &Fit{}
	}
	p.expect("{", advice)
	v := p.value(0)
	p.expect("}", advice)
	v.key = "fitText"
	return p.fit(v)
}

// content reads an element's children and its closing tag.
func (p *parser) content(e *Element, depth int) {
	for {
		line := p.line
		literal := p.takeWhile(func(r rune) bool { return r != '<' && r != '{' })
		indent := literal[:len(literal)-len(strings.TrimLeft(literal, " \t\n"))]
		p.addText(e, line+strings.Count(indent, "\n"), Part{Literal: decodeEntities(joinLines(literal))})
		line = p.line
		switch {
		case p.rest == "":
			stopAt(e.Line, "this <%s> is never closed; add </%[1]s>", e.Kind)
		case p.accept("{"):
			p.addText(e, line, p.braces())
		case p.accept("</"):
			if name := p.tagName(); name != string(e.Kind) {
				stopAt(line, "</%s> does not close the <%s> of line %d; close that first", name, e.Kind, e.Line)
			}
			p.expect(">", tagAdvice)
			return
		case e.Kind == Text || e.Kind == Image:
			p.Warnf(line, "an element inside <%s> is left out; put the two side by side in a <Frame>", e.Kind)
			p.element(depth + 1)
		default:
			e.Children = append(e.Children, p.element(depth+1))
		}
	}
}

func (p *parser) addText(e *Element, line int, part Part) {
	switch {
	case e.Kind == Text && part != Part{}:
		e.Text = append(e.Text, part)
	case slices.Contains([]Kind{Screen, Frame, Image}, e.Kind) && strings.TrimSpace(part.Literal+part.Prop) != "":
		p.Warnf(line, "text directly inside <%s> is left out; put it in a <Text>", e.Kind)
	}
}
