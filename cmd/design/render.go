package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"termlings/cmd/design/internal/draw"
	"termlings/cmd/design/internal/source"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/activity"
	"termlings/lib/team/gate"
)

type renderInput struct {
	designInput
	Format  string            `cli:"format" choices:"svg,png" help:"by default that of --out, or else svg"`
	Out     string            `cli:"out" value:"FILE" help:"where to write it, in place of .termlings/store/design/renders"`
	Props   jsonx.Object      `cli:"props" value:"JSON" sample:"{\"title\":\"Doors open at nine\"}" help:"values in place of the props' defaults"`
	Set     map[string]string `cli:"set" help:"one such value"`
	Scale   int               `cli:"scale" default:"1" min:"1" help:"for a PNG, how many pixels to each of the design's"`
	Profile string            `cli:"profile" value:"ID" help:"the brand profile, in place of the default"`
}

func (in renderInput) format() (string, error) {
	named := strings.ToLower(strings.TrimPrefix(filepath.Ext(in.Out), "."))
	format := cmp.Or(in.Format, named, "svg")
	switch {
	case in.Out == "-":
		return "", diag.Hint(errors.New("a picture cannot go to standard output"), "give --out a file")
	case named != "" && named != "svg" && named != "png":
		return "", diag.Hint(fmt.Errorf("a design cannot be written as .%s", named), "end the name in .png or .svg")
	case named != "" && named != format:
		return "", diag.Hint(fmt.Errorf("%s is no name for the format %s", in.Out, format), "end it in .%s", format)
	case in.Scale > 1 && format != "png":
		return "", diag.Hint(errors.New("an SVG has no scale"), "add --format png")
	}
	return format, nil
}

func (in renderInput) values() (map[string]string, error) {
	values := map[string]string{}
	for _, m := range in.Props {
		switch m.Value[0] {
		case '{', '[':
			return nil, fmt.Errorf("the prop %s must be a string, a number, true or false", m.Key)
		case 'n': // null keeps the default
		default:
			values[m.Key] = jsonx.Text(m.Value)
		}
	}
	maps.Copy(values, in.Set)
	return values, nil
}

func render(c *gate.Call, in renderInput) error {
	format, err := in.format()
	if err != nil {
		return err
	}
	values, err := in.values()
	if err != nil {
		return err
	}
	d, err := in.open(c, in.Profile, values)
	if err != nil {
		return err
	}
	if most := source.MaxSide / max(d.Width, d.Height); in.Scale > most {
		return diag.Hint(fmt.Errorf("a picture has at most %d pixels a side", source.MaxSide), "use a scale of %d or less", most)
	}
	loadImages(c, d, len(d.Issues.Errors) == 0)
	picture, err := d.draw(format, in.Scale)
	if err != nil {
		return err
	}
	at, err := d.save(in.Out, format, picture)
	if err != nil {
		return err
	}
	return d.announce(c, format, at, size{d.Width * in.Scale, d.Height * in.Scale})
}

func (d draft) draw(format string, scale int) ([]byte, error) {
	if len(d.Issues.Errors) > 0 {
		return nil, d.refusal()
	}
	sheet, err := draw.LayOut(d.Design, d.root, scale)
	if err != nil {
		return nil, err
	}
	defer sheet.Close()
	switch {
	case len(d.Issues.Errors) > 0:
		return nil, d.refusal()
	case format == "png":
		return sheet.PNG()
	}
	return sheet.SVG(), nil
}

func (d draft) save(out, format string, picture []byte) (place, error) {
	f := d.folder
	if out != "" {
		return f.place(f.own.Abs(out)), f.own.Write(out, picture)
	}
	file, err := disk.Child(f.ws.Path("store", "design", "renders"), d.ID, "."+format)
	if err != nil {
		return place{}, err
	}
	return f.place(file), disk.Write(file, picture, disk.Durable)
}

func (d draft) announce(c *gate.Call, format string, at place, pixels size) error {
	record(c, activity.Entry{
		Kind: "render.completed", Text: "rendered " + d.ID + " to " + format,
		Meta: struct {
			ID     string `json:"id"`
			Format string `json:"format"`
			Output string `json:"output"`
		}{d.ID, format, at.Path},
	})
	return answer(c, struct {
		ID     string `json:"id"`
		Format string `json:"format"`
		place
		size
		Warnings []source.Issue `json:"warnings"`
	}{d.ID, format, at, pixels, d.Issues.Warnings}, func() {
		printIssues(c, d.Issues)
		c.Printf("%s\n", at.File)
	})
}
