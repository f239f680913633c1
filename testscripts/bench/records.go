package main

import (
	"fmt"
	"strings"
)

// records times lists and searches over 10,000 records of each app.
func (b *bench) records() {
	prose := strings.Repeat("The export of the weekly orders needs a header row. ", 5)
	for i := range 10_000 {
		common := fmt.Sprintf(`"createdAt": %d, "updatedAt": %d, "createdBy": "agent:pm"`, i, i*7919%10007)
		store := func(path, format string, args ...any) {
			b.Write(".termlings/store/"+fmt.Sprintf(path, i), fmt.Sprintf(format, args...)+"\n")
		}
		store("memory/records/project/mem_%d.json", `{"id": "mem_%d", "collection": "project", "slug": "note-%[1]d", "title": "Note %[1]d", "text": %q, "tags": ["csv"], %s}`, i, prose, common)
		store("crm/records/org/org-%d.json", `{"name": "Org %d", "stage": "lead", "tags": ["b2b"], "attrs": {"email": "%[1]d@example.org"}, "links": [], %s}`, i, common)
		store("crm/activity/org/org-%d.jsonl", `{"id": "a%d", "ref": "org/org-%[1]d", "kind": "note", "ts": %[1]d, "by": "agent:pm", "text": %q}`, i, prose)
		store("cms/entries/blog/entry_%d.json", `{"title": "Post %d", "slug": "post-%[1]d", "status": "draft", "body": %q, "fields": {}, %s}`, i, strings.Repeat(prose, 4), common)
		store("social/posts/post_x_%d.json", `{"platform": "x", "text": %q, "mediaPaths": [], "status": "draft", %s}`, prose, common)
	}
	for _, c := range []struct{ command, folder string }{
		{"memory list", "memory/records"},
		{"memory search csv export", "memory/records"},
		{"crm list", "crm/records"},
		{"crm list --query 99@", "crm/records"},
		{"crm search weekly", "crm/activity"},
		{"cms list", "cms/entries"},
		{"social list", "social/posts"},
	} {
		plainRead := running(b.Project, "find", ".termlings/store/"+c.folder, "-type", "f", "-exec", "cat", "{}", "+")
		m := medians(9, b.termlings(strings.Fields(c.command)...), plainRead)
		b.judge("10,000 records: "+c.command, ratio{took: m[0], baseline: m[1], of: "a plain read", most: 1.5})
	}
}
