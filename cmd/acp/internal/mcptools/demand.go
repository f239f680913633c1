package mcptools

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode"

	"termlings/cmd/acp/internal/tools"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
)

// What the servers' tools may add to every request. Services take 128 tools at most, and
// models choose badly among far fewer.
const (
	mostTools = 40
	mostBytes = 32 << 10
)

func (l listing) size() (bytes int) {
	for _, tool := range l.tools {
		bytes += len(tool.Name) + len(tool.Description) + len(tool.Schema)
	}
	return bytes
}

// instructions returns the server's own, if any. They go with its tools, and not in the
// system prompt, since they have no more authority than a tool's description.
func (l listing) instructions() string {
	const longest = 4 << 10
	if l.about.Instructions == "" {
		return ""
	}
	return fmt.Sprintf("\n\nThe MCP server %q says, about all that it offers:\n%s", l.server.Name, text.Cut(l.about.Instructions, longest))
}

// arrange offers the tools of the smaller servers as they are. Those of the others are
// found and called through two tools, so that the list never changes within a turn.
func arrange(listings []listing, w *tools.Workspace) (offered []tools.Tool) {
	bySize := slices.Clone(listings)
	slices.SortStableFunc(bySize, func(a, b listing) int { return a.size() - b.size() })
	direct := map[*peer]bool{}
	count, bytes := 0, 0
	for _, l := range bySize {
		if count+len(l.tools) <= mostTools && bytes+l.size() <= mostBytes {
			direct[l.peer] = true
			count += len(l.tools)
			bytes += l.size()
		}
	}
	var shelved shelf
	for _, l := range listings {
		if !direct[l.peer] {
			shelved = append(shelved, l)
		} else if len(l.tools) > 0 {
			offered = append(offered, l.tools...)
			offered[len(offered)-len(l.tools)].Description += l.instructions()
		}
	}
	if shelved != nil {
		offered = append(offered, shelved.findTool(w), shelf(listings).callTool())
	}
	return offered
}

// A shelf is the servers whose tools are loaded on demand.
type shelf []listing

func (s shelf) tools() (all []tools.Tool) {
	for _, l := range s {
		all = append(all, l.tools...)
	}
	return all
}

type findInput struct {
	Query string `json:"query" doc:"Tools' names, or words for what you need."`
}

func (s shelf) findTool(w *tools.Workspace) tools.Tool {
	const roomForNames = 6 << 10
	var description strings.Builder
	description.WriteString("Get the descriptions and argument schemas of further tools, to use with mcp_call. They are:")
	for _, l := range s {
		fmt.Fprintf(&description, "\n- of %s:", l.server.Name)
		room := roomForNames / len(s)
		for i, tool := range l.tools {
			room -= len(tool.Name) + 1
			if room < 0 {
				fmt.Fprintf(&description, " (and %d more)", len(l.tools)-i)
				break
			}
			description.WriteString(" " + tool.Name)
		}
	}
	for _, l := range s {
		description.WriteString(l.instructions())
	}
	return tools.Define("mcp_find", 0, description.String(), func(_ context.Context, in findInput, _ *sandbox.Policy) (*tools.Action, error) {
		return &tools.Action{
			View: sessionlog.View{Title: "Find MCP tools: " + in.Query, Kind: "search"},
			Run: func(context.Context, tools.Grant) (tools.Result, error) {
				output := w.NewOutput()
				describe(output, search(s.tools(), in.Query))
				return tools.Result{Text: output.Finish()}, nil
			},
		}, nil
	})
}

// search returns the tools that the query names, or else those that have its words,
// the best first. A rare word counts for more, and so does one in a name.
func search(all []tools.Tool, query string) []tools.Tool {
	words := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	named := slices.DeleteFunc(slices.Clone(all), func(tool tools.Tool) bool { return !slices.Contains(words, tool.Name) })
	if len(named) > 0 {
		return named
	}
	scores := map[string]float64{}
	for _, word := range words {
		if len(word) > 3 {
			word = strings.TrimSuffix(word, "s")
		}
		weights := map[string]float64{}
		for _, tool := range all {
			if strings.Contains(tool.Name, word) {
				weights[tool.Name] = 3
			} else if strings.Contains(strings.ToLower(tool.Description), word) {
				weights[tool.Name] = 1
			}
		}
		for name, weight := range weights {
			scores[name] += weight * math.Log1p(float64(len(all))/float64(len(weights)))
		}
	}
	found := slices.DeleteFunc(slices.Clone(all), func(tool tools.Tool) bool { return scores[tool.Name] == 0 })
	slices.SortStableFunc(found, func(a, b tools.Tool) int { return cmp.Compare(scores[b.Name], scores[a.Name]) })
	return found
}

func describe(out io.Writer, found []tools.Tool) {
	const inFull, inBrief = 5, 30
	if len(found) == 0 {
		io.WriteString(out, "No tool matches; try other words, or a server's name.")
	}
	for i, tool := range found {
		switch {
		case i < inFull:
			fmt.Fprintf(out, "%s: %s\nArguments: %s\n\n", tool.Name, tool.Description, tool.Schema)
		case i < inFull+inBrief:
			fmt.Fprintf(out, "Also %s: %s\n", tool.Name, text.Cut(text.Line(tool.Description), 100))
		default:
			fmt.Fprintf(out, "[and %d more]", len(found)-i)
			return
		}
	}
}

// callTool prepares the very action that the tool itself would, so that it is judged the same.
// It also takes those that are offered directly, as models mix the two up.
func (s shelf) callTool() tools.Tool {
	// A string, as some services let a model put nothing in an object that has no listed properties.
	type callInput struct {
		Tool      string `json:"tool" doc:"Its name."`
		Arguments string `json:"arguments,omitempty" doc:"A JSON object that fits its schema."`
	}
	all := s.tools()
	return tools.Define("mcp_call", tools.CallsOut, "Call a tool that mcp_find has described.", func(ctx context.Context, in callInput, files *sandbox.Policy) (*tools.Action, error) {
		i := slices.IndexFunc(all, func(tool tools.Tool) bool { return tool.Name == in.Tool })
		if i < 0 {
			return nil, fmt.Errorf("mcp_call has no tool named %q; look it up with mcp_find", in.Tool)
		}
		arguments := []byte(cmp.Or(strings.TrimSpace(in.Arguments), "{}"))
		if err := cmp.Or(jsonx.Check(arguments), jsonx.Unmarshal(arguments, new(jsonx.Object))); err != nil {
			return nil, fmt.Errorf("arguments is not a JSON object: %w", err)
		}
		return all[i].Prepare(ctx, arguments, files)
	})
}
