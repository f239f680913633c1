package remote

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/text"
	"termlings/lib/team/runtimes"
)

// inShell is [paths.inText] for a shell's command, in which a path with a space must stay one word.
func (p *paths) inShell(command string) string {
	var out strings.Builder
	var quote byte
	for command != "" {
		if at := slices.IndexFunc(p.pairs, func(pair [2]string) bool { return strings.HasPrefix(command, pair[0]) }); at >= 0 {
			out.WriteString(quoteWithin(quote, p.pairs[at][1]))
			command = command[len(p.pairs[at][0]):]
			continue
		}
		length := 1
		switch c := command[0]; {
		case c == '\\' && quote != '\'':
			length = min(2, len(command))
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		}
		out.WriteString(command[:length])
		command = command[length:]
	}
	return out.String()
}

// quoteWithin returns s as it must be written inside that kind of quote, or outside any.
func quoteWithin(quote byte, s string) string {
	quoted := text.Quote(s)
	if quote == 0 || quoted == s {
		return quoted
	}
	return string(quote) + quoted + string(quote)
}

// inArguments is [paths.inTexts] for a command, which may hold that of an ACP agent.
func (p *paths) inArguments(argv []string) []string {
	replaced := p.inTexts(argv)
	at := slices.Index(argv, runtimes.AgentFlag) + 1
	if at == 0 || at == len(argv) || filepath.Dir(argv[0]) != libexec.Dir() {
		return replaced
	}
	if words, err := text.Fields(argv[at]); err == nil {
		replaced[at] = runtimes.AgentCommand(p.inTexts(words))
	}
	return replaced
}

// inFile is [paths.inText] for a file, which may be a runtime's settings with hooks in them.
func (p *paths) inFile(content []byte) string {
	if !bytes.Contains(content, []byte(`"command"`)) || !json.Valid(content) {
		return p.inText(string(content))
	}
	return string(p.inJSON(content))
}

// inJSON knows a hook or a status line by its type. The command of an MCP server is no shell's.
func (p *paths) inJSON(value json.RawMessage) json.RawMessage {
	var list []json.RawMessage
	var object jsonx.Object
	switch first := bytes.TrimSpace(value)[0]; {
	case first == '"':
		return jsonx.Quote(p.inText(jsonx.Text(value)))
	case first == '[' && jsonx.Unmarshal(value, &list) == nil:
		for i, item := range list {
			list[i] = p.inJSON(item)
		}
		value, _ = jsonx.Marshal(list)
	case first == '{' && jsonx.Unmarshal(value, &object) == nil:
		isHook := jsonx.Text(object.Get("type")) == "command"
		for i, member := range object {
			object[i].Key = p.inText(member.Key)
			if isHook && member.Key == "command" {
				object[i].Value = jsonx.Quote(p.inShell(jsonx.Text(member.Value)))
			} else {
				object[i].Value = p.inJSON(member.Value)
			}
		}
		value, _ = jsonx.Marshal(object)
	}
	return value
}
