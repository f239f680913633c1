// Package brand owns a workspace's brand profiles: name, voice, colours, logos
// and addresses.
package brand

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/workspace"
)

// DefaultID names the profile that other apps use.
const DefaultID = "default"

// A Profile is one brand. Text that is not set is "".
type Profile struct {
	SchemaVersion int    `json:"schemaVersion"`
	Name          string `json:"name"`
	Voice         string `json:"voice"`
	Colors        Colors `json:"colors"`
	Logos         struct {
		Main    string       `json:"main"`
		Mark    string       `json:"mark"`
		Favicon string       `json:"favicon"`
		Unknown jsonx.Object `json:",unknown"`
	} `json:"logos"`
	Identity struct {
		Domain struct {
			Primary string       `json:"primary"`
			Website string       `json:"website"`
			App     string       `json:"app"`
			Docs    string       `json:"docs"`
			API     string       `json:"api"`
			Unknown jsonx.Object `json:",unknown"`
		} `json:"domain"`
		Email struct {
			FromName    string       `json:"fromName"`
			FromAddress string       `json:"fromAddress"`
			ReplyTo     string       `json:"replyTo"`
			Support     string       `json:"support"`
			Sales       string       `json:"sales"`
			Security    string       `json:"security"`
			NoReply     string       `json:"noreply"`
			Unknown     jsonx.Object `json:",unknown"`
		} `json:"email"`
		Unknown jsonx.Object `json:",unknown"`
	} `json:"identity"`
	Sources   []string     `json:"sources"`
	UpdatedAt string       `json:"updatedAt"`
	Unknown   jsonx.Object `json:",unknown"`
}

// Colors are CSS colours, usually hex.
type Colors struct {
	Primary    string       `json:"primary"`
	Secondary  string       `json:"secondary"`
	Accent     string       `json:"accent"`
	Background string       `json:"background"`
	Foreground string       `json:"foreground"`
	Palette    []string     `json:"palette"`
	Unknown    jsonx.Object `json:",unknown"`
}

// Stock returns the profile of a project that says nothing about itself.
func Stock(ws workspace.Dir) Profile {
	p := Profile{SchemaVersion: 1, Name: Title(filepath.Base(ws.Project())), Voice: "Clear, direct and friendly; no jargon and no hype."}
	p.Colors = Colors{Primary: "#574747", Secondary: "#F4F4F5", Accent: "#F4F4F5", Background: "#FFFFFF", Foreground: "#09090B"}
	p.Identity.Email.FromName = p.Name
	return p
}

// Title makes a name of a folder's or a package's.
func Title(name string) string {
	words := strings.FieldsFunc(strings.TrimPrefix(name, "@"), func(r rune) bool { return strings.ContainsRune("-_ ", r) })
	for i, word := range words {
		_, size := utf8.DecodeRuneInString(word)
		words[i] = strings.ToUpper(word[:size]) + word[size:]
	}
	return strings.Join(words, " ")
}

// pathOf returns a profile's file.
func pathOf(ws workspace.Dir, id string) (string, error) {
	if id == DefaultID {
		return ws.Path("brand", "brand.json"), nil
	}
	if id == "" || strings.Trim(strings.ToLower(id), "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
		return "", diag.Hint(fmt.Errorf("%q cannot name a profile", id), "use letters, digits, _ and -")
	}
	return disk.Child(ws.Path("brand", "profiles"), id, ".json")
}

// IDs returns the profiles that exist, the default first.
func IDs(ws workspace.Dir) ([]string, error) {
	ids, err := disk.Files(ws.Path("brand", "profiles"), ".json")
	if path, _ := pathOf(ws, DefaultID); disk.Exists(path) {
		ids = slices.Insert(ids, 0, DefaultID)
	}
	return ids, err
}

// Load returns a profile, with what it leaves out taken from defaults. If it has
// no file, that is all of it.
func Load(ws workspace.Dir, id string, defaults Profile) (p Profile, found bool, err error) {
	path, err := pathOf(ws, id)
	if err != nil {
		return p, false, err
	}
	var stored jsonx.Object
	if found, err = disk.ReadJSON(path, &stored); err != nil {
		return p, found, err
	}
	p, err = complete(path, stored, defaults)
	return p, found, err
}

// Update lets change edit what [Load] would return, and stores it.
func Update(ws workspace.Dir, id string, defaults Profile, change func(p *Profile, found bool) error) (p Profile, err error) {
	path, err := pathOf(ws, id)
	if err != nil {
		return p, err
	}
	err = disk.UpdateJSON(path, disk.Durable, func(stored *jsonx.Object, found bool) (err error) {
		if p, err = complete(path, *stored, defaults); err == nil {
			err = change(&p, found)
		}
		p.UpdatedAt = time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
		*stored = p.Object()
		return err
	})
	return p, err
}

// Object returns the profile as JSON, to look into by path.
func (p Profile) Object() (o jsonx.Object) {
	data, _ := jsonx.Marshal(p) // it holds only text and JSON that was read
	jsonx.Unmarshal(data, &o)
	return o
}

// Keys returns the dotted path of every value that a profile has.
func Keys() []string { return keys() }

var keys = sync.OnceValue(func() []string { return leaves("", Profile{}.Object()) })

func leaves(prefix string, o jsonx.Object) (paths []string) {
	for _, m := range o {
		var nested jsonx.Object
		if jsonx.Unmarshal(m.Value, &nested) == nil {
			paths = append(paths, leaves(prefix+m.Key+".", nested)...)
		} else {
			paths = append(paths, prefix+m.Key)
		}
	}
	return paths
}

// Set gives a path a value of the right type. An object sets each of its members.
func (p *Profile) Set(path string, value json.RawMessage) error {
	var section jsonx.Object
	if jsonx.Unmarshal(value, &section) == nil && len(section) > 0 && !slices.Contains(Keys(), path) {
		for _, m := range section {
			if err := p.Set(path+"."+m.Key, m.Value); err != nil {
				return err
			}
		}
		return nil
	}
	if !slices.Contains(Keys(), path) {
		return diag.Unknown("key", path, Keys(), "the keys are: "+strings.Join(Keys(), ", "))
	}
	data, err := jsonx.Marshal(jsonx.Object{}.With(strings.Split(path, "."), value))
	var bad *jsonx.Error
	if errors.As(jsonx.Unmarshal(data, p), &bad) || string(value) == "null" {
		return fmt.Errorf("%s cannot be %.60s", path, value)
	}
	return err
}

// complete lets one wrongly typed value cost only itself.
func complete(path string, stored jsonx.Object, defaults Profile) (p Profile, err error) {
	fallback := defaults.Object()
	for _, key := range Keys() {
		steps, probe := strings.Split(key, "."), Profile{}
		value := stored.Lookup(steps)
		if value == nil || probe.Set(key, value) != nil {
			stored = stored.With(steps, fallback.Lookup(steps))
			if value != nil {
				diag.Warnf("%s: %s has the wrong type, so its default applies", path, key)
			}
		}
	}
	data, err := jsonx.Marshal(stored)
	err = cmp.Or(err, jsonx.Unmarshal(data, &p))
	return p, err
}

// Brightness returns 0 to 255 for a colour of six hex digits.
func Brightness(hex string) (level int, ok bool) {
	n, err := strconv.ParseUint(strings.TrimPrefix(hex, "#"), 16, 24)
	return (299*int(n>>16) + 587*int(n>>8&0xff) + 114*int(n&0xff)) / 1000, err == nil && len(hex) == len("#RRGGBB")
}
