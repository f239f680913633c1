package main

import (
	"maps"
	"os"
	"slices"
	"strings"

	"termlings/lib/app/records"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
)

type exportInput struct {
	filter
	Out string `cli:"out" value:"FILE" help:"write there, with the mark by which Excel knows UTF-8"`
}

// cells returns a record's fields as a spreadsheet has them.
func (r record) cells() map[string]string {
	var links []string
	for _, l := range r.Links {
		links = append(links, l.Rel+" "+l.To)
	}
	cells := map[string]string{
		"ref": r.Ref, "type": r.Type, "name": r.Name, "owner": r.Owner, "status": r.Status, "stage": r.Stage,
		"tags": strings.Join(r.Tags, ", "), "links": strings.Join(links, ", "), "next.text": r.Next.Text, "next.owner": r.Next.Owner,
	}
	if strings.ContainsAny(strings.Join(r.Tags, ""), ",;") || strings.HasPrefix(cells["tags"], `["`) {
		list, _ := jsonx.Marshal(r.Tags) // text always encodes
		cells["tags"] = string(list)
	}
	if r.Next.At != 0 {
		cells["next.at"] = records.ISO(r.Next.At)
	}
	if r.ArchivedAt != 0 {
		cells["archived"] = "yes"
	}
	for _, attr := range flatten("attrs", r.Attrs) {
		cells[attr.Key] = jsonx.Text(attr.Value)
	}
	return cells
}

func exportCSV(c *gate.Call, in exportInput) error {
	found, err := in.apply(c.WS)
	if err != nil {
		return err
	}
	slices.SortFunc(found, func(a, b record) int { return strings.Compare(a.Ref, b.Ref) })
	result := struct {
		Count int    `json:"count"`
		Path  string `json:"path,omitempty"`
		CSV   string `json:"csv,omitempty"`
	}{Count: len(found), CSV: asCSV(found)}
	if in.Out == "" {
		return c.Print(result, func() {
			if cli.IsTerminal(os.Stdout) {
				result.CSV = text.Safe(result.CSV)
			}
			c.Write([]byte(result.CSV))
		})
	}
	files, err := confine.CallerFiles(c.WS, c.Caller)
	if err == nil {
		err = files.Write(in.Out, []byte("\ufeff"+result.CSV))
	}
	if err != nil {
		return err
	}
	result.Path = files.Abs(in.Out)
	result.CSV = ""
	return c.Done(result, "wrote %s to %s", text.Count(result.Count, "record"), result.Path)
}

func asCSV(all []record) string {
	columns := strings.Fields("ref type name owner status stage tags next.at next.text next.owner links archived")
	rows, attrs := make([]map[string]string, len(all)), map[string]bool{}
	for i, r := range all {
		rows[i] = r.cells()
		for field := range rows[i] {
			if strings.HasPrefix(field, "attrs.") {
				attrs[field] = true
			}
		}
	}
	columns = append(columns, slices.Sorted(maps.Keys(attrs))...)
	var out strings.Builder
	writeRow(&out, columns)
	for _, cells := range rows {
		line := make([]string, len(columns))
		for i, field := range columns {
			line[i] = cells[field]
		}
		writeRow(&out, line)
	}
	return out.String()
}

// writeRow also quotes cells with a semicolon or tab, at which a spreadsheet in
// another language would split them and find a formula.
func writeRow(out *strings.Builder, cells []string) {
	for i, cell := range cells {
		cell = guard(cell)
		if strings.ContainsAny(cell, ",;\t\"\r\n") {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		if i > 0 {
			out.WriteByte(',')
		}
		out.WriteString(cell)
	}
	out.WriteString("\r\n")
}
