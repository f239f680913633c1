package draw

import (
	"fmt"
	"html"
	"strings"

	"termlings/cmd/design/internal/scene"
	"termlings/cmd/design/internal/source"
	"termlings/cmd/design/internal/style"
)

// The policy lets the page run nothing and load nothing but its own images.
const head = `<!doctype html><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
html { overflow: hidden }
body { margin: 0; font-family: ` + style.Fonts + `; text-rendering: geometricPrecision }
.node { display: flex; flex-direction: column; box-sizing: border-box }
img.node { min-width: 0; min-height: 0; object-fit: contain }
p { flex: none; margin: 0; max-width: 100%; white-space: pre-wrap; overflow-wrap: break-word; hyphens: none }
</style>`

// page returns the HTML of a scene. Each node is one element of class "node".
func page(d *source.Design, root *scene.Node) string {
	var b strings.Builder
	b.WriteString(head)
	fmt.Fprintf(&b, "<style>body > .node { margin: 0 !important; width: %dpx !important; height: %dpx !important }</style>", d.Width, d.Height)
	writeElement(&b, root)
	return b.String()
}

func writeElement(b *strings.Builder, n *scene.Node) {
	if n.Data != "" {
		fmt.Fprintf(b, `<img class="node" style="%s" src="%s">`, n.Style.ImageCSS(), escape(n.Data))
		return
	}
	attributes := fmt.Sprintf(`class="node" style="%s"`, n.Style.CSS())
	if n.Lang != "" {
		attributes += ` lang="` + escape(n.Lang) + `"`
	}
	if n.Fit != nil {
		attributes += fmt.Sprintf(` data-min="%d" data-max="%d" data-lines="%d"`, n.Fit.Min, n.Fit.Max, n.Fit.MaxLines)
	}
	if n.Style.Uppercase {
		attributes += " data-uppercase"
	}
	fmt.Fprintf(b, "<div %s>", attributes)
	if n.Text != nil && *n.Text != "" {
		for paragraph := range strings.SplitSeq(*n.Text, "\n") {
			if paragraph == "" {
				paragraph = " "
			}
			fmt.Fprintf(b, `<p dir="auto">%s</p>`, escape(paragraph))
		}
	}
	for _, child := range n.Children {
		writeElement(b, child)
	}
	b.WriteString("</div>")
}

// escape makes s text, in HTML and in SVG.
func escape(s string) string { return html.EscapeString(scene.Printable(s)) }
