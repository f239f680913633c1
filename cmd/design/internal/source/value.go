package source

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
)

const literalAdvice = "a design is not run, so write the value itself: a quoted string, a number, true, false, a list or an object"

// A value is a literal: a string, float64, bool, nil, []value or object.
type value struct {
	key  string // in its object
	line int
	data any
}

type object []value

func (p *parser) value(depth int) value {
	p.skip()
	v := value{line: p.line}
	switch {
	case depth > maxDepth:
		p.stop("values are nested more than %d deep", maxDepth)
	case p.atString():
		v.data = p.quoted()
	case p.at("`"):
		p.stop("template strings are not supported; write a string in quotes")
	case p.accept("{"):
		v.data = p.object(depth)
	case p.accept("["):
		items := []value{}
		p.list("]", literalAdvice, func() { items = append(items, p.value(depth+1)) })
		v.data = items
	case p.at("true") || p.at("false"):
		v.data = p.name() == "true"
	case p.accept("null") || p.accept("undefined"):
	default:
		v.data = p.number()
	}
	if p.accept("as") && !p.accept("const") || p.at("satisfies") {
		p.stop("types are not supported; remove this one, or write 'as const'")
	}
	return v
}

func (p *parser) number() float64 {
	start := p.scanner
	word := p.takeWhile(func(r rune) bool { return strings.ContainsRune("0123456789_.-eE", r) })
	n, err := strconv.ParseFloat(strings.ReplaceAll(word, "_", ""), 64)
	if err != nil {
		start.stop("expected a value, not %s; %s", start.next(), literalAdvice)
	}
	return n
}

func (p *parser) object(depth int) (o object) {
	seen := map[string]bool{}
	p.list("}", literalAdvice, func() {
		var key string
		if p.atString() {
			key = p.quoted()
		} else {
			key = p.name()
			if key == "" {
				p.stop("expected a key, not %s; write each member as key: value", p.next())
			}
		}
		line := p.line
		p.expect(":", "write each member as key: value")
		member := p.value(depth + 1)
		member.key, member.line = key, line
		if seen[key] {
			p.Errorf(line, "the key %q is given twice; remove one", key)
			return
		}
		seen[key] = true
		o = append(o, member)
	})
	return o
}

// members returns those members of v that are set and among known. With no
// known keys it returns all.
func (p *parser) members(v value, known ...string) object {
	o, ok := v.data.(object)
	if !ok {
		p.Errorf(v.line, "%s must be an object, in braces", v.key)
	}
	return slices.DeleteFunc(o, func(m value) bool {
		unknown := known != nil && !slices.Contains(known, m.key)
		if unknown {
			p.Warnf(m.line, "%q is ignored; %s takes %s", m.key, v.key, strings.Join(known, ", "))
		}
		return unknown || m.data == nil
	})
}

func (p *parser) text(v value) string {
	s, ok := v.data.(string)
	if !ok || len(s) > text.MaxTitle {
		p.Errorf(v.line, "%s must be a string in quotes, of at most %d bytes", v.key, text.MaxTitle)
		return ""
	}
	return strings.TrimSpace(s)
}

// whole returns v as a positive number, or 0.
func (p *parser) whole(v value) int {
	n, _ := v.data.(float64)
	if n < 1 || n > MaxSide || n != float64(int(n)) {
		p.Errorf(v.line, "%s must be a whole number from 1 to %d, without quotes", v.key, MaxSide)
		return 0
	}
	return int(n)
}

func (p *parser) meta(v value) {
	d := p.design
	for _, m := range p.members(v, "id", "title", "intent", "audience", "size") {
		switch m.key {
		case "id":
			id := p.text(m)
			if strings.ContainsAny(id, `/\`) || strings.HasPrefix(id, ".") || id != text.Line(id) || len(id) > 200 {
				p.Errorf(m.line, "the id %q cannot name a file; use letters, digits, _ and -", id)
			} else {
				d.ID = cmp.Or(id, d.ID)
			}
		case "title":
			d.Title = p.text(m)
		case "intent":
			d.Intent = p.text(m)
		case "audience":
			d.Audience = p.text(m)
		case "size":
			sides := map[string]*int{"width": &d.Width, "height": &d.Height}
			for _, side := range p.members(m, "width", "height") {
				*sides[side.key] = cmp.Or(p.whole(side), *sides[side.key])
			}
		}
	}
}

func (p *parser) props(v value) {
	types := []string{"string", "image", "boolean", "enum", "color"}
	for _, definition := range p.members(v) {
		if len(p.design.Props) == maxProps {
			stopAt(definition.line, "a design has at most %d props", maxProps)
		}
		if _, ok := definition.data.(object); !ok {
			p.Errorf(definition.line, `write the prop as %s: { type: "string", default: "..." }`, definition.key)
		} else if prop := p.prop(definition); slices.Contains(types, prop.Type) {
			p.design.Props = append(p.design.Props, prop)
		} else {
			p.Warnf(prop.Line, "the prop %q is dropped, since its type is none of %s", prop.Name, strings.Join(types, ", "))
		}
	}
}

func (p *parser) prop(definition value) Prop {
	prop := Prop{Name: definition.key, Line: definition.line}
	for _, m := range p.members(definition, "type", "default", "options") {
		switch items, isList := m.data.([]value); {
		case m.key == "type":
			prop.Type = p.text(m)
		case m.key == "options" && isList:
			for _, item := range items {
				item.key = "each option"
				prop.Options = append(prop.Options, p.text(item))
			}
		case m.key == "options":
			p.Errorf(m.line, `options must be a list, such as ["light", "dark"]`)
		default:
			switch m.data.(type) {
			case string, float64, bool:
				prop.Default, _ = jsonx.Marshal(m.data)
			default:
				p.Errorf(m.line, "the default of %q must be a string, true or false", prop.Name)
			}
		}
	}
	return prop
}

func (p *parser) fit(v value) *Fit {
	if on, isSwitch := v.data.(bool); isSwitch && on {
		return &Fit{}
	} else if isSwitch {
		return nil
	}
	fit := &Fit{}
	fields := map[string]*int{"min": &fit.Min, "max": &fit.Max, "maxLines": &fit.MaxLines}
	for _, m := range p.members(v, "min", "max", "maxLines") {
		*fields[m.key] = p.whole(m)
	}
	if fit.Max > 0 && fit.Min > fit.Max {
		p.Errorf(v.line, "the min of fitText is above its max")
	}
	return fit
}
