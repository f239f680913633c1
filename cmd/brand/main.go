// Brand keeps a project's name, voice, colours, logos and addresses.
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"termlings/lib/app/brand"
	"termlings/lib/app/records"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/activity"
	"termlings/lib/team/gate"
)

func main() {
	gate.Main(cli.Tool{Name: "brand", Summary: "name, voice, colours and logos", Related: []string{"design"}, Default: "show", Actions: []cli.Action{
		{Name: "show", Summary: "print a profile", Who: cli.Agent, Run: gate.Do(show)},
		{Name: "init", Summary: "make a profile", Who: cli.Agent, Run: gate.Do(create), Examples: []string{"termlings brand init --name Fernhill --primary '#2F6B3C'"}},
		{Name: "get", Summary: "print one value", Who: cli.Agent, Run: gate.Do(get), Examples: []string{"termlings brand get colors.primary"}},
		{Name: "set", Summary: "change one value", Who: cli.Agent, Run: gate.Do(set)},
		{Name: "history", Summary: "list who changed which value, and what it was", Who: cli.Agent, Run: gate.Do(history)},
		{Name: "validate", Summary: "say what a profile lacks or has wrong", Who: cli.Agent, Run: gate.Do(validate)},
		{Name: "extract", Summary: "find colours, logos and names in the project's files", Who: cli.Agent, Run: gate.Do(extract)},
		{Name: "profiles", Summary: "list profiles", Who: cli.Agent, Run: gate.Do(profiles)},
	}})
}

type profileInput struct {
	Profile string `cli:"profile" value:"ID" default:"default" help:"which profile"`
}

func (in profileInput) load(c *gate.Call) (brand.Profile, error) {
	source, err := openProject(c)
	if err != nil {
		return brand.Profile{}, err
	}
	p, found, err := brand.Load(c.WS, in.Profile, source.defaults())
	if err == nil && !found {
		err = diag.Hint(fmt.Errorf("there is no brand profile %q", in.Profile), "make one with 'termlings brand init' or 'termlings brand extract --write'")
	}
	return p, err
}

func (in profileInput) update(c *gate.Call, did string, change func(p *brand.Profile, defaults brand.Profile, found bool) error) error {
	source, err := openProject(c)
	if err != nil {
		return err
	}
	p, err := brand.Update(c.WS, in.Profile, source.defaults(), func(p *brand.Profile, found bool) error {
		before := p.Object()
		if err := change(p, source.defaults(), found); err != nil {
			return err
		}
		return keep(c, in.Profile, before, p.Object())
	})
	if err != nil {
		return err
	}
	activity.Log(c.WS, c.Caller, activity.Entry{App: "brand", Kind: "profile.updated", Text: "brand " + in.Profile + ": " + did})
	return c.Done(p, "%s: %s", in.Profile, did)
}

func show(c *gate.Call, in profileInput) error {
	p, err := in.load(c)
	if err != nil {
		return err
	}
	return c.Print(p, func() { printValues(c, p.Object()) })
}

func printValues(c *gate.Call, o jsonx.Object) {
	var pairs []string
	for _, key := range brand.Keys() {
		value := o.Lookup(strings.Split(key, "."))
		if list := []string{}; len(value) > 0 && jsonx.Unmarshal(value, &list) == nil {
			value = jsonx.Quote(strings.Join(list, " "))
		}
		if key != "schemaVersion" {
			pairs = append(pairs, key, jsonx.Text(value))
		}
	}
	records.Fields(c.Call, pairs...)
}

type initInput struct {
	profileInput
	Name    string `cli:"name" help:"the brand's name"`
	Primary string `cli:"primary" value:"COLOUR" help:"its main colour"`
	Logo    string `cli:"logo" value:"PATH" help:"its logo, from the project's folder"`
	Domain  string `cli:"domain" help:"its domain"`
	Website string `cli:"website" value:"URL" help:"its website; by default the domain's"`
	Email   string `cli:"email" value:"ADDRESS" help:"the address that its mail comes from"`
	Force   bool   `cli:"force" help:"replace a profile that exists"`
}

func create(c *gate.Call, in initInput) error {
	return in.update(c, "created", func(p *brand.Profile, defaults brand.Profile, found bool) error {
		if found && !in.Force {
			return diag.Hint(fmt.Errorf("the profile %s exists", in.Profile), "change it with 'termlings brand set', or replace it with --force")
		}
		*p = defaults
		domain, email := &p.Identity.Domain, &p.Identity.Email
		if scheme, rest, isAddress := strings.Cut(in.Domain, "://"); isAddress {
			host, _, _ := strings.Cut(rest, "/")
			domain.Primary = strings.TrimPrefix(host, "www.")
			domain.Website = scheme + "://" + host
		} else if in.Domain != "" {
			domain.Primary, domain.Website = in.Domain, "https://"+in.Domain
		}
		p.Name = cmp.Or(in.Name, p.Name)
		p.Colors.Primary = cmp.Or(in.Primary, p.Colors.Primary)
		p.Logos.Main = cmp.Or(in.Logo, p.Logos.Main)
		domain.Website = cmp.Or(in.Website, domain.Website)
		email.FromName = p.Name
		email.FromAddress = in.Email
		return nil
	})
}

type getInput struct {
	profileInput
	Path string `cli:"path,arg,required" help:"such as voice or colors.primary"`
}

func get(c *gate.Call, in getInput) error {
	p, err := in.load(c)
	if err != nil {
		return err
	}
	value := p.Object().Lookup(strings.Split(in.Path, "."))
	if value == nil {
		return diag.Unknown("key", in.Path, brand.Keys(), "the keys are: "+strings.Join(brand.Keys(), ", "))
	}
	if value[0] != '"' {
		return c.PrintJSON(value)
	}
	return c.Done(value, "%s", jsonx.Text(value))
}

type setInput struct {
	getInput
	Value     *string `cli:"value,rest" help:"the text; for a list, its items with commas"`
	JSONValue bool    `cli:"jsonValue" help:"the value is JSON"`
}

// A comma within brackets, as in rgb(1, 2, 3), does not end an item.
var listItem = regexp.MustCompile(`(\([^()]*\)|[^,])+`)

func set(c *gate.Call, in setInput) error {
	if in.Value == nil {
		return diag.Hint(errors.New("no value was given"), "'' clears one, and a colour needs quotes, as in '#2F6B3C'")
	}
	value := jsonx.Quote(*in.Value)
	switch {
	case in.JSONValue && !json.Valid([]byte(*in.Value)):
		return fmt.Errorf("%q is not JSON", *in.Value)
	case in.JSONValue:
		value = json.RawMessage(*in.Value)
	case slices.Contains([]string{"colors.palette", "sources"}, in.Path):
		value, _ = jsonx.Marshal(records.Unique(listItem.FindAllString(*in.Value, -1), strings.TrimSpace))
	}
	return in.update(c, "set "+in.Path, func(p *brand.Profile, _ brand.Profile, _ bool) error {
		return cmp.Or(text.Limit("value", *in.Value, text.MaxBody), p.Set(in.Path, value))
	})
}

func profiles(c *gate.Call, in profileInput) error {
	ids, err := brand.IDs(c.WS)
	if err != nil {
		return err
	}
	return c.Print(struct {
		Active   string   `json:"active"`
		Profiles []string `json:"profiles"`
	}{in.Profile, ids}, func() {
		for _, id := range ids {
			c.Printf("%s\n", id)
		}
	})
}
