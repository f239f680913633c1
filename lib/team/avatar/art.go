package avatar

import "strings"

// The art is left halves, mirrored about the fifth column. A part's rows are
// joined by slashes, and its variants by spaces:
//
//	.  nothing    f  face    h  hat    b  body    e  eye or mouth    w  white
const (
	// Three rows.
	hats = "...../...../..... ...../...../.hhhh ...../..hhh/hhhhh ..hhh/..hhh/.hhhh ....h/...hh/.hhhh .h..h/.hhhh/.hhhh " +
		".h.../.h.../.hh.. ....h/....h/...hh ..h../..h../..hhh ...../h..../hhhhh ..hhh/.hhhh/hhhhh ....w/..hhh/.hhhh " +
		"h..../.h.../..h.. ...../.h.h./.hhhh ..www/...../..hhh ...hh/....h/..hhh .hh../.hh../.hhhh ...../.hhhh/.hwhw " +
		"h.h.h/.h.h./.hhhh ...../...hh/hhhhh .hhhh/..hhh/..www ..h.h/...hh/....h"
	// Two rows.
	eyes = ".ffff/.feff .ffff/fefff .feff/.feff .ffff/.weff .ffff/.ewff ..fff/.feff .ffff/.eeff .ffff/.fffe .fwff/.feff " +
		"fffff/ffeff .hhhh/.feff"
	// Two rows.
	mouths = ".ffff/.fffe .ffff/.ffee .ffff/..ffe .ffff/.ffew .ffff/..fff .ffff/fffee .ffff/.ffwe"
	// Two rows, in place of the mouth.
	talking = ".ffee/.fffe"
	// Two rows.
	bodies = "bbbbb/f.bbb .bbbb/.fbbb bbbbw/f.bbb .bbbh/fbbbh bbhhh/fbbbb ..bbb/fbbwb"
	// Two rows.
	legs = "..b../..b.. ..b../.hh.. ..bb./..hh. ..b.b/..b.b .b.b./.b.b. ..bbb/.b..."
)

// The faces of one line, for the smallest size.
const (
	lineEyes   = "•°oO^*@◦¬·="
	lineMouths = "‿_ᴗ.-ω~"
)

func variant(parts string, n int) []string {
	all := strings.Fields(parts)
	return strings.Split(all[n%len(all)], "/")
}

func mirror(half string) []byte {
	return append([]byte(half), half[3], half[2], half[1], half[0])
}
