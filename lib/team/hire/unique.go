package hire

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/team/roster"
)

const names = "Acorn Alder Basil Birch Bramble Cedar Clover Comet Cricket Ember Fennel Fern Finch Flint Ginger Hazel " +
	"Heron Indigo Juniper Kestrel Lark Linden Maple Marlin Moss Nettle Nimbus Olive Otter Pebble Pepper Pike " +
	"Plover Quill Quince Reed Robin Rowan Saffron Sage Sorrel Sparrow Tansy Thistle Walnut Willow Wren Yarrow"

// avatars is how many values of a DNA stand for an avatar.
const avatars = 12 * 12 * 8 * 8 * 24 * 12 * 12

func (d *Desk) hasName(name string) bool {
	return slices.ContainsFunc(d.roster.Agents, func(m roster.Member) bool { return strings.EqualFold(m.Name, name) })
}

// freeName returns a name that is no agent's name or slug.
func (d *Desk) freeName() string {
	pool := strings.Fields(names)
	for suffix, round := "", 2; ; suffix, round = " "+strconv.Itoa(round), round+1 {
		for _, i := range rand.Perm(len(pool)) {
			name := pool[i] + suffix
			if _, taken := d.taken(text.Slug(name, "")); !taken && !d.hasName(name) {
				return name
			}
		}
	}
}

func (d *Desk) freeDNA() string {
	for {
		if dna := fmt.Sprintf("%07x", rand.IntN(avatars)); d.checkDNA(dna) == nil {
			return dna
		}
	}
}

func (d *Desk) checkDNA(dna string) error {
	const hint = "leave out --dna to get a free one"
	if dna == roster.OperatorDNA {
		return diag.Hint(fmt.Errorf("the DNA %s stands for the operator", dna), hint)
	}
	for _, m := range d.roster.Agents {
		if strings.EqualFold(m.DNA, dna) {
			return diag.Hint(fmt.Errorf("the DNA %s belongs to %s", dna, m.Slug), hint)
		}
	}
	return nil
}

// slugFor returns the slug for what a person typed. A slug has only a-z and
// 0-9, so different names in another script can give the same one; those are
// numbered.
func (d *Desk) slugFor(typed, name string) string {
	base := text.Slug(typed, "")
	lossy := base == "" || strings.ContainsFunc(typed, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) })
	if base == "" {
		base = "agent"
	}
	for slug, n := base, 2; ; slug, n = base+"-"+strconv.Itoa(n), n+1 {
		same := slices.ContainsFunc(d.roster.Agents, func(m roster.Member) bool { return m.Slug == slug && strings.EqualFold(m.Name, name) })
		if _, taken := d.taken(slug); !taken || !lossy || same {
			return slug
		}
	}
}
