package screen

import (
	"unicode"
	"unicode/utf8"
)

// A cell holds no pointers, so that clearing and moving cells is cheap. Its
// zero value is blank.
type cell struct {
	char rune // 0, a character, secondHalf, or firstCluster plus an index
	pen  pen
}

const (
	secondHalf   = -1
	firstCluster = unicode.MaxRune + 1
)

type line struct {
	cells []cell
	used  int // cells from here on are zero
}

// split blanks a wide character that lies across the left edge of col.
func (l *line) split(col int) {
	if col < len(l.cells) && l.cells[col].char == secondHalf {
		l.cells[col-1].char, l.cells[col].char = 0, 0
	}
}

// claim returns the cells from one column up to another, to be overwritten.
func (l *line) claim(from, to int) []cell {
	l.split(from)
	l.split(to)
	l.used = max(l.used, to)
	return l.cells[from:to]
}

func (l *line) erase(from, to int, background Color) {
	if background == 0 && to >= l.used {
		if from < l.used {
			l.split(from)
			clear(l.cells[from:l.used])
			l.used = from
		}
		return
	}
	fill(l.claim(from, to), cell{pen: pen{background: background}})
}

func (l *line) insert(col, n int, background Color) {
	end := len(l.cells)
	n = min(n, end-col)
	l.split(col)
	l.split(end - n)
	copy(l.cells[col+n:], l.cells[col:])
	fill(l.cells[col:col+n], cell{pen: pen{background: background}})
	l.used = min(max(l.used, col)+n, end)
}

func (l *line) delete(col, n int, background Color) {
	end := len(l.cells)
	n = min(n, end-col)
	l.split(col)
	l.split(col + n)
	copy(l.cells[col:], l.cells[col+n:])
	fill(l.cells[end-n:], cell{pen: pen{background: background}})
	l.used = end
}

func (l *line) resize(cols int) {
	l.split(cols)
	cells := make([]cell, cols)
	copy(cells, l.cells)
	l.cells = cells
	l.used = min(l.used, cols)
}

// end returns the column after the last cell that shows anything.
func (l *line) end() int {
	end := l.used
	for end > 0 && (l.cells[end-1] == cell{} || l.cells[end-1] == cell{char: ' '}) {
		end--
	}
	return end
}

func fill(cells []cell, with cell) {
	for i := range cells {
		cells[i] = with
	}
}

// characters numbers the clusters: characters of several code points.
type characters struct {
	clusters []string
	numbers  map[string]rune
	kept     int // how many were in use at the last sweep
	widths   [512]struct{ char, width rune }
}

func (c *characters) append(text []byte, char rune) []byte {
	switch {
	case char == 0:
		return append(text, ' ')
	case char == secondHalf:
		return text
	case char >= firstCluster:
		return append(text, c.clusters[char-firstCluster]...)
	}
	return utf8.AppendRune(text, char)
}

func (c *characters) number(cluster []byte) rune {
	char, known := c.numbers[string(cluster)]
	if !known {
		if c.numbers == nil {
			c.numbers = map[string]rune{}
		}
		kept := string(cluster)
		char = firstCluster + rune(len(c.clusters))
		c.clusters = append(c.clusters, kept)
		c.numbers[kept] = char
	}
	return char
}

// sweep forgets the clusters that have left the pages, once there are many.
func (c *characters) sweep(pages ...*page) {
	const slack = 4096
	if len(c.clusters) < 2*c.kept+slack {
		return
	}
	old := c.clusters
	c.clusters, c.numbers = nil, nil
	for _, p := range pages {
		for _, l := range p.lines {
			for i, cell := range l.cells[:l.used] {
				if cell.char >= firstCluster {
					l.cells[i].char = c.number([]byte(old[cell.char-firstCluster]))
				}
			}
		}
	}
	c.kept = len(c.clusters)
}
