package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"termlings/lib/app/records"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/text"
	"termlings/lib/team/activity"
	"termlings/lib/team/gate"
	"termlings/lib/team/workspace"
)

type idInput struct {
	ID string `cli:"id,arg,required" help:"the entry: its id, or COLLECTION/SLUG"`
}

type createInput struct {
	Collection string            `cli:"collection,arg,required" sample:"\"blog\"" help:"such as blog, pages, docs or changelog"`
	Title      string            `cli:"title,rest,required" help:"its title"`
	Slug       string            `cli:"slug" help:"its file's name; by default from the title"`
	Body       string            `cli:"body,text" help:"its Markdown"`
	Fields     map[string]string `cli:"fields" alias:"field" help:"a field of the front matter"`
}

func create(c *gate.Call, in createInput) error {
	now := records.Now()
	e := entry{ID: "entry_" + ids.Hex(12), Title: in.Title, Status: "draft", Body: tidy(in.Body), CreatedAt: now, UpdatedAt: now, CreatedBy: c.Caller.Address()}
	home, err := findCollection(c.WS, in.Collection)
	e.Collection = home.ID
	for key, value := range in.Fields {
		_, fieldErr := e.setField(key, value)
		err = cmp.Or(err, fieldErr)
	}
	if err = cmp.Or(err, e.checkSize()); err != nil {
		return err
	}
	release, err := hold(c.WS, e.Collection)
	if err != nil {
		return err
	}
	defer release()
	if e.Slug, err = freeSlug(c.WS, e, cmp.Or(in.Slug, in.Title), in.Slug != ""); err != nil {
		return err
	}
	if err := folder(c.WS, e.Collection).Create(e.ID, e); err != nil {
		return err
	}
	return errors.Join(note(c, e, "created", ""), c.Done(e, "%s created as %s/%s", e.ID, e.Collection, e.Slug))
}

func tidy(body string) string { return strings.TrimSpace(strings.ReplaceAll(body, "\r\n", "\n")) }

// apply is the whole of an action that changes one entry.
func apply(c *gate.Call, id string, edit func(*entry) (status, detail string, err error)) error {
	var did string
	e, err := modify(c, id, func(e *entry) (string, string, error) {
		status, detail, err := edit(e)
		did = cmp.Or(status, "was so already")
		if status == "updated" && e.OutputPath != "" {
			did += "; publish it again to update its file"
		}
		return status, detail, err
	})
	if err != nil {
		return err
	}
	return c.Done(e, "%s %s", e.ID, did)
}

type bodyInput struct {
	idInput
	Body string `cli:"body,rest,required,text" help:"its Markdown"`
}

func setBody(c *gate.Call, in bodyInput) error {
	return apply(c, in.ID, func(e *entry) (string, string, error) {
		e.Body = tidy(in.Body)
		return "updated", "body", nil
	})
}

type editInput struct {
	idInput
	Title string `cli:"title" help:"the new title"`
	Slug  string `cli:"slug" help:"the new slug"`
}

func edit(c *gate.Call, in editInput) error {
	if in.Title+in.Slug == "" {
		return diag.Hint(errors.New("nothing to change"), "give --title or --slug")
	}
	return apply(c, in.ID, func(e *entry) (_, _ string, err error) {
		e.Title = cmp.Or(in.Title, e.Title)
		if in.Slug == "" {
			return "updated", "title", nil
		}
		e.Slug, err = freeSlug(c.WS, *e, in.Slug, true)
		return "updated", "slug", err
	})
}

type keyInput struct {
	idInput
	Key string `cli:"key,arg,required" help:"the field"`
}

type fieldInput struct {
	keyInput
	Value string `cli:"value,rest,required" help:"text, or true, false, a number, a date or a JSON list"`
}

// The keys that the front matter has in any case.
var ownKeys = []string{"title", "slug", "collection", "status", "publishedat"}

var camelCase = regexp.MustCompile(`^[a-z][a-zA-Z0-9]*$`)

// fieldKey keeps the letters of other scripts, without which two keys would be one.
// Site generators want a key such as pubDate exactly so.
func fieldKey(key string) string {
	if camelCase.MatchString(key) {
		return key
	}
	otherScript := strings.ContainsFunc(key, func(r rune) bool { return unicode.IsLetter(r) && !unicode.Is(unicode.Latin, r) })
	if slug := text.Slug(key, "_."); slug != "" && !otherScript {
		return slug
	}
	return records.Label(key)
}

func (e *entry) setField(name, value string) (key string, err error) {
	key = fieldKey(name)
	if key == "" || slices.Contains(ownKeys, strings.ToLower(key)) {
		return key, diag.Hint(fmt.Errorf("%q cannot be a field", name), "'termlings cms edit' changes the title and slug")
	}
	if e.Fields == nil {
		e.Fields = map[string]string{}
	}
	e.dropField(key)
	e.Fields[key] = value
	return key, nil
}

// dropField removes a field in any letter case, and reports whether there was one.
func (e *entry) dropField(key string) bool {
	before := len(e.Fields)
	maps.DeleteFunc(e.Fields, func(other, _ string) bool { return strings.EqualFold(other, key) })
	return len(e.Fields) < before
}

func setField(c *gate.Call, in fieldInput) error {
	return apply(c, in.ID, func(e *entry) (string, string, error) {
		key, err := e.setField(in.Key, in.Value)
		return "updated", key, err
	})
}

func unsetField(c *gate.Call, in keyInput) error {
	return apply(c, in.ID, func(e *entry) (string, string, error) {
		if !e.dropField(fieldKey(in.Key)) {
			return "", "", disk.ErrUnchanged
		}
		return "updated", fieldKey(in.Key), nil
	})
}

type collectionInput struct {
	ID          string `cli:"id,arg,required" help:"its name"`
	Title       string `cli:"title,rest,required" help:"its title"`
	Description string `cli:"description" help:"what it holds"`
	Folder      string `cli:"folder" help:"where in the project it is published; content/ID by default"`
}

func createCollection(c *gate.Call, in collectionInput) error {
	now := records.Now()
	fresh := collection{ID: slugOf(in.ID, slugLength), Title: in.Title, Description: in.Description, Folder: in.Folder, Format: "markdown", CreatedAt: now, UpdatedAt: now}
	err := updateCollections(c.WS, func(all *[]collection) error {
		if slices.ContainsFunc(*all, func(other collection) bool { return other.ID == fresh.ID }) {
			return fmt.Errorf("the collection %s already exists", fresh.ID)
		}
		*all = append(*all, fresh)
		return cmp.Or(checkFolder(in.Folder), text.Limit("title and description", in.Title+in.Description+in.Folder, text.MaxTitle))
	})
	if err != nil {
		return err
	}
	activity.Log(c.WS, c.Caller, activity.Entry{App: "cms", Kind: "collection.created", Text: "created the collection " + fresh.ID, Meta: struct {
		Collection string `json:"collection"`
	}{fresh.ID}})
	err = disk.Append(storePath(c.WS, "history.jsonl"), change{TS: now, EntryID: "collection:" + fresh.ID, Collection: fresh.ID, Slug: fresh.ID, Status: "created", Detail: "collection"})
	return errors.Join(err, c.Done(fresh, "%s created", fresh.ID))
}

type folderInput struct {
	ID     string `cli:"id,arg,required" help:"the collection"`
	Folder string `cli:"folder,arg,required" sample:"\"src/content/blog\"" help:"a path from the project's top"`
}

func setFolder(c *gate.Call, in folderInput) error {
	changed, err := findCollection(c.WS, in.ID)
	if err = cmp.Or(err, checkFolder(in.Folder), text.Limit("folder", in.Folder, text.MaxTitle)); err != nil {
		return err
	}
	changed.Folder = filepath.Clean(in.Folder)
	changed.UpdatedAt = records.Now()
	err = updateCollections(c.WS, func(all *[]collection) error {
		*all = slices.DeleteFunc(*all, func(other collection) bool { return other.ID == changed.ID })
		*all = append(*all, changed)
		return nil
	})
	if err != nil {
		return err
	}
	return c.Done(changed, "%s is published into %s; an entry moves there when it is next published", changed.ID, changed.Folder)
}

func updateCollections(ws workspace.Dir, change func(*[]collection) error) error {
	return disk.UpdateJSON(storePath(ws, "collections.json"), disk.Durable, func(all *[]collection, _ bool) error {
		if len(*all) == 0 {
			*all = defaultCollections()
		}
		return change(all)
	})
}
