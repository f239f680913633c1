package page

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"termlings/lib/sys/text"
)

// FromHTML returns a page as light Markdown, with its links resolved against base. Of a
// page that marks its main part, it gives the title and that part.
func FromHTML(source string, base *url.URL) string {
	whole := writer{base: base}
	main := writer{base: base}
	var title strings.Builder
	var inTitle, inMain, skipped within
	for t := range tokens(source) {
		switch {
		case skipped.follow(t, isOneOf(t.name, "svg template select")):
		case inTitle.follow(t, t.name == "title"):
			title.WriteString(t.text)
		case inMain.follow(t, t.name == "main" || t.attributes["role"] == "main"):
			main.take(t)
			fallthrough
		default:
			whole.take(t)
		}
	}
	body := cmp.Or(main.String(), whole.String())
	if heading := text.Line(title.String()); heading != "" && body != "" {
		return "Title: " + heading + "\n\n" + body
	}
	return body
}

// A within follows one element to its end.
type within struct {
	name  string
	depth int
}

// follow reports whether t belongs to the element. Outside one, starts says if t begins it.
func (w *within) follow(t token, starts bool) bool {
	switch {
	case w.depth == 0 && (!starts || t.closes || t.empty):
		return false
	case w.depth == 0:
		*w = within{t.name, 1}
	case t.name == w.name && t.closes:
		w.depth--
	case t.name == w.name && !t.empty:
		w.depth++
	}
	return true
}

// A writer turns tokens into Markdown. White space and marks are owed until text follows,
// so that empty elements leave nothing.
type writer struct {
	base   *url.URL
	out    strings.Builder
	breaks int    // line breaks that are owed
	space  bool   // likewise
	marker string // likewise, of a heading or an item
	opener string // likewise, of a link
	link   string // where the open one leads
	lists  []int  // the next number of each open list; 0 for bullets
	pre    int    // how deep
	inRow  bool   // a cell has begun in it
}

func (w *writer) String() string { return strings.TrimSpace(w.out.String()) }

func (w *writer) owe(breaks int) {
	if w.marker == "" && !w.inRow {
		w.breaks = max(w.breaks, breaks)
	}
	w.space = true
}

func (w *writer) write(s string) {
	if w.breaks > 0 {
		w.out.WriteString(strings.Repeat("\n", w.breaks))
	} else if w.space {
		w.out.WriteByte(' ')
	}
	w.out.WriteString(w.marker + w.opener + s)
	w.breaks = 0
	w.space = false
	w.marker = ""
	w.opener = ""
}

func (w *writer) words(s string) {
	w.space = w.space || strings.TrimLeftFunc(s, unicode.IsSpace) != s
	if words := strings.Fields(s); len(words) > 0 {
		w.write(strings.Join(words, " "))
		w.space = strings.TrimRightFunc(s, unicode.IsSpace) != s
	}
}

func (w *writer) take(t token) {
	switch {
	case t.name == "pre":
		w.fence(t.closes)
	case w.pre > 0 && t.name == "br":
		w.out.WriteString("\n")
	case w.pre > 0 && t.name == "div" && t.closes && !strings.HasSuffix(w.out.String(), "\n"): // highlighters make one of each line
		w.out.WriteString("\n")
	case w.pre > 0 && strings.HasSuffix(w.out.String(), "```\n"): // HTML ignores the first line break
		w.out.WriteString(strings.TrimLeft(t.text, "\r\n"))
	case w.pre > 0:
		w.out.WriteString(t.text)
	case t.name == "":
		w.words(t.text)
	case t.name == "a":
		w.anchor(t)
	case t.name == "img" && strings.TrimSpace(t.attributes["alt"]) != "":
		w.words(" (image: " + t.attributes["alt"] + ") ")
	case t.name == "code" && t.closes:
		w.out.WriteString("`")
	case t.name == "code":
		w.write("`")
	default:
		w.block(t)
	}
}

func (w *writer) fence(closes bool) {
	switch {
	case !closes && w.pre == 0:
		w.breaks = 2
		w.write("```\n")
	case closes && w.pre == 1:
		if !strings.HasSuffix(w.out.String(), "\n") {
			w.out.WriteString("\n")
		}
		w.out.WriteString("```")
		w.breaks = 2
	}
	if closes {
		w.pre = max(w.pre-1, 0)
	} else {
		w.pre++
	}
}

func (w *writer) anchor(t token) {
	const longest = 500
	if w.link != "" && w.opener == "" {
		w.out.WriteString("](" + w.link + ")")
	}
	w.link = ""
	w.opener = ""
	href := strings.TrimSpace(t.attributes["href"])
	target, err := w.base.Parse(href)
	if err != nil || href == "" || href[0] == '#' || !isOneOf(target.Scheme, "http https") {
		return
	}
	target.User = nil
	if link := target.String(); len(link) <= longest {
		w.link = link
		w.opener = "["
	}
}

func (w *writer) block(t token) {
	isHeading := isOneOf(t.name, "h1 h2 h3 h4 h5 h6")
	if isHeading || t.name == "li" {
		w.marker = ""
	}
	switch {
	case isHeading && !t.closes:
		w.owe(2)
		w.marker = strings.Repeat("#", int(t.name[1]-'0')) + " "
	case t.name == "li" && !t.closes:
		w.owe(1)
		w.marker = w.itemMarker()
	case isOneOf(t.name, "ul ol"):
		w.list(t)
	case isOneOf(t.name, "td th") && !t.closes:
		w.space = true
		w.write("|")
		w.space = true
		w.inRow = true
	case isOneOf(t.name, "tr table"):
		w.inRow = false
		w.owe(1)
	case isHeading, len(w.lists) == 0 && isOneOf(t.name, "p blockquote hr section article dl"):
		w.owe(2)
	case isOneOf(t.name, "p br div li dt dd blockquote header footer nav aside figure figcaption form details summary caption"):
		w.owe(1)
	case isOneOf(t.name, "button label"):
		w.space = true
	}
}

func (w *writer) list(t token) {
	switch {
	case t.closes:
		w.lists = w.lists[:max(len(w.lists)-1, 0)]
	case t.name == "ol":
		w.lists = append(w.lists, 1)
	default:
		w.lists = append(w.lists, 0)
	}
	w.owe(1)
}

func (w *writer) itemMarker() string {
	const deepest = 6
	last := len(w.lists) - 1
	indent := strings.Repeat("  ", min(max(last, 0), deepest))
	if last < 0 || w.lists[last] == 0 {
		return indent + "- "
	}
	w.lists[last]++
	return fmt.Sprintf("%s%d. ", indent, w.lists[last]-1)
}
