package tools

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
)

// synonyms are the names that other agents' tools give to our arguments, in the
// form of [squeezed]. Models that were trained on those use them here too.
var synonyms = map[string]string{
	"path":            "filepath file filename absolutepath targetfile dirpath directory dir targetdirectory",
	"content":         "contents filetext text step",
	"old":             "oldstring oldstr oldtext",
	"new":             "newstring newstr newtext",
	"offset":          "startline linestart line",
	"limit":           "numlines nlines linecount maxlines headlimit maxresults",
	"pattern":         "query regex globpattern glob",
	"glob":            "include filepattern includepattern",
	"ignore_case":     "i caseinsensitive",
	"context":         "c contextlines",
	"command":         "cmd script",
	"workdir":         "cwd directory dirpath workingdirectory workingdir",
	"timeout_seconds": "timeoutsec timeoutsecs",
	"entries":         "todos plan steps items",
	"task":            "prompt",
	"id":              "taskid",
	"input":           "chars text patch",
	"url":             "uri",
}

// toolSynonyms are the same for the tools themselves.
var toolSynonyms = map[string]string{
	"shell":    "bash runshellcommand shellcommand execcommand executecommand executebash runcommand runterminalcmd",
	"read":     "readfile view viewfile",
	"write":    "writefile writetofile createfile",
	"edit":     "editfile replace strreplace",
	"list":     "ls listdir listdirectory listfiles",
	"glob":     "findfiles",
	"search":   "grep grepfiles grepsearch searchfilecontent",
	"fetch":    "webfetch",
	"plan":     "todowrite updateplan writetodos",
	"delegate": "task agent", // our own task tool is found first, by its exact name

	"apply_patch": "applypatch",
}

// OurName returns the tool that a model means by a name that none of its tools has.
func OurName(name string) string {
	name = squeezed(name)
	for ours, others := range toolSynonyms {
		if slices.Contains(strings.Fields(others), name) {
			return ours
		}
	}
	return name
}

func squeezed(name string) string {
	return strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(name))
}

// understand returns the arguments under our names and in our types. One that
// has our name already is never replaced.
func (s *schema) understand(given jsonx.Object) jsonx.Object {
	ours := jsonx.Object{}
	others := map[string]json.RawMessage{}
	for _, member := range given {
		if s.Properties.Get(member.Key) != nil {
			ours.Set(member.Key, member.Value)
		} else {
			others[squeezed(member.Key)] = member.Value
		}
	}
	var understood jsonx.Object
	for _, property := range s.Properties {
		value := ours.Get(property.Key)
		for _, name := range append([]string{squeezed(property.Key)}, strings.Fields(synonyms[property.Key])...) {
			if value == nil {
				value = others[name]
			}
		}
		if value == nil {
			value = derive(property.Key, understood, others)
		}
		if value == nil {
			continue
		}
		var shape schema
		jsonx.Unmarshal(property.Value, &shape)
		if property.Key == "command" {
			value = commandLine(value)
		}
		understood.Set(property.Key, shape.fit(value))
	}
	return understood
}

// derive works out an argument that other agents' tools take in another unit or form.
func derive(key string, understood jsonx.Object, others map[string]json.RawMessage) json.RawMessage {
	number := func(value json.RawMessage) (n int) {
		json.Unmarshal(convert("integer", value), &n)
		return n
	}
	isTrue := func(name string) bool { return string(convert("boolean", others[name])) == "true" }
	const second = 1000
	switch timeout := number(others["timeout"]); {
	case key == "timeout_seconds" && number(others["timeoutms"]) > 0:
		return encode((number(others["timeoutms"])-1)/second + 1)
	case key == "timeout_seconds" && timeout >= 5*second: // some agents count in milliseconds, some in seconds
		return encode((timeout-1)/second + 1)
	case key == "timeout_seconds" && timeout > 0:
		return encode(timeout)
	case key == "wait_seconds" && (isTrue("runinbackground") || isTrue("background") || isTrue("isbackground")):
		return encode(0)
	case key == "limit" && number(others["endline"]) > 0:
		return encode(max(number(others["endline"])-max(number(understood.Get("offset")), 1)+1, 1))
	case key == "files_only" && jsonx.Text(others["outputmode"]) == "files_with_matches":
		return encode(true)
	}
	return nil
}

// commandLine quotes a command that is given as a list of words.
func commandLine(value json.RawMessage) json.RawMessage {
	var words []string
	if json.Unmarshal(value, &words) != nil || words == nil {
		return value
	}
	if len(words) == 3 && slices.Contains([]string{"bash", "sh"}, filepath.Base(words[0])) && (words[1] == "-c" || words[1] == "-lc") {
		words = words[2:]
	}
	if len(words) == 1 {
		return jsonx.Quote(words[0])
	}
	for i, word := range words {
		words[i] = text.Quote(word)
	}
	return jsonx.Quote(strings.Join(words, " "))
}

// fit is convert for one of our own schemas, with what the value holds.
func (s *schema) fit(value json.RawMessage) json.RawMessage {
	if s.Type != "string" && s.Type != "array" && string(value) == `""` {
		return json.RawMessage("null")
	}
	value = convert(s.Type, value)
	var items []json.RawMessage
	var members jsonx.Object
	switch {
	case s.Type == "array" && json.Unmarshal(value, &items) == nil && items != nil:
		for i, item := range items {
			items[i] = s.Items.fit(item)
		}
		return encode(items)
	case s.Type == "object" && value[0] == '{' && jsonx.Unmarshal(value, &members) == nil:
		return encode(s.understand(members))
	}
	for _, word := range s.Enum {
		if squeezed(word) == squeezed(jsonx.Text(value)) {
			return jsonx.Quote(word)
		}
	}
	return value
}

// Retype gives each argument the type that a tool's own JSON Schema has for it,
// where the model has sent the same value as a string, or a number for a string.
func Retype(schema json.RawMessage, arguments jsonx.Object) jsonx.Object {
	var whole struct{ Properties jsonx.Object }
	json.Unmarshal(schema, &whole)
	arguments = slices.Clone(arguments)
	for i, member := range arguments {
		var property struct{ Type string } // a list of types stays empty
		json.Unmarshal(whole.Properties.Get(member.Key), &property)
		arguments[i].Value = convert(property.Type, member.Value)
	}
	return arguments
}

// convert returns value as the JSON type that is named, if it plainly stands for
// one. Otherwise it is unchanged, for the decoder to report.
func convert(kind string, value json.RawMessage) json.RawMessage {
	if len(value) == 0 || string(value) == "null" {
		return value
	}
	if kind == "string" && value[0] != '"' && value[0] != '[' { // a list of lines is not the text of one
		return jsonx.Quote(string(value))
	}
	inner := strings.TrimSpace(jsonx.Text(value))
	if kind == "boolean" && (strings.EqualFold(inner, "true") || strings.EqualFold(inner, "false")) {
		return json.RawMessage(strings.ToLower(inner))
	}
	if jsonx.Check([]byte(inner)) != nil || !json.Valid([]byte(inner)) {
		return value
	}
	isNumber := inner[0] == '-' || inner[0] >= '0' && inner[0] <= '9'
	whole, fraction, _ := strings.Cut(inner, ".")
	switch {
	case kind == "integer" && isNumber && strings.Trim(fraction, "0") == "":
		return json.RawMessage(whole)
	case kind == "number" && isNumber, kind == "array" && inner[0] == '[', kind == "object" && inner[0] == '{':
		return json.RawMessage(inner)
	}
	return value
}
