package main

import (
	"termlings/lib/app/brand"
	"termlings/lib/team/gate"
)

type brandBrief struct {
	Available bool    `json:"available"`
	Name      *string `json:"name"`
	Voice     *string `json:"voice"`
	Primary   *string `json:"primaryColor"`
	Secondary *string `json:"secondaryColor"`
	Logo      *string `json:"logo"`
	Domain    *string `json:"domain"`
	Website   *string `json:"website"`
	UpdatedAt *string `json:"updatedAt"`
}

func brandSection(s scene) (section, error) {
	if ids, err := brand.IDs(s.WS); len(ids) == 0 || ids[0] != brand.DefaultID {
		return brandBrief{}, err
	}
	p, _, err := brand.Load(s.WS, brand.DefaultID, brand.Stock(s.WS))
	return brandBrief{true, &p.Name, orNull(p.Voice), orNull(p.Colors.Primary), orNull(p.Colors.Secondary), orNull(p.Logos.Main),
		orNull(p.Identity.Domain.Primary), orNull(p.Identity.Domain.Website), orNull(p.UpdatedAt)}, err
}

func (b brandBrief) print(c *gate.Call) {
	if !b.Available {
		return
	}
	title(c, "Brand", "%s", short(*b.Name))
	if b.Voice != nil {
		indented(c, [][]any{{*b.Voice}})
	}
}
