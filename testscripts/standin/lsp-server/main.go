// Lsp-server stands in for a language server that publishes its diagnostics.
//
//	lsp-server utf-8|utf-16|utf-32 [ANYTHING...]
//
// It knows only open documents. The word BAD in one is an error, and CRASH makes
// it exit. A word is defined where it first stands. At its start it tries to
// make the file started-by-lsp, and it outlasts its input.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/textproto"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
)

type object = map[string]any

type message struct {
	ID     json.RawMessage
	Method string
	Params struct {
		TextDocument struct {
			URI, Text string
			Version   int
		}
		ContentChanges []struct{ Text string }
		Position       struct{ Line, Character int }
	}
}

type word struct {
	text           string
	line, from, to int
}

func (w word) span() object { return object{"start": object{"line": w.line, "character": w.from}} }

func units(s string) int {
	return map[string]int{"utf-8": len(s), "utf-16": len(utf16.Encode([]rune(s))), "utf-32": len([]rune(s))}[os.Args[1]]
}

func wordsOf(text string) (words []word) {
	for i, line := range strings.Split(text, "\n") {
		for _, at := range regexp.MustCompile(`\w+`).FindAllStringIndex(line, -1) {
			words = append(words, word{line[at[0]:at[1]], i, units(line[:at[0]]), units(line[:at[1]])})
		}
	}
	return words
}

func send(m object) {
	m["jsonrpc"] = "2.0"
	data, _ := json.Marshal(m)
	fmt.Printf("Content-Length: %d\r\n\r\n%s", len(data), data)
}

func main() {
	os.WriteFile("started-by-lsp", nil, 0o666)
	documents := map[string][]word{}
	for in := bufio.NewReader(os.Stdin); ; {
		header, err := textproto.NewReader(in).ReadMIMEHeader()
		if err != nil {
			time.Sleep(5 * time.Minute)
			return
		}
		length, _ := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
		body, _ := io.ReadAll(io.LimitReader(in, length))
		var m message
		json.Unmarshal(body, &m)
		result := answer(m, documents)
		if m.ID != nil && m.Method != "" {
			send(object{"id": m.ID, "result": result})
		}
	}
}

func answer(m message, documents map[string][]word) any {
	document, at := m.Params.TextDocument, m.Params.Position
	switch m.Method {
	case "initialize":
		return object{"capabilities": object{"positionEncoding": os.Args[1]}}
	case "textDocument/didOpen", "textDocument/didChange":
		for _, change := range m.Params.ContentChanges {
			document.Text = change.Text
		}
		publish(document.URI, document.Version-1, documents[document.URI]) // a late report on the old text
		documents[document.URI] = wordsOf(document.Text)
		publish(document.URI, document.Version, documents[document.URI])
	case "textDocument/definition":
		for _, used := range documents[document.URI] {
			for _, w := range documents[document.URI] {
				if used.line == at.Line && used.from <= at.Character && at.Character < used.to && w.text == used.text {
					return object{"uri": document.URI, "range": w.span()}
				}
			}
		}
	}
	return nil
}

func publish(uri string, version int, words []word) {
	found := []object{}
	for _, w := range words {
		if w.text == "CRASH" {
			log.Fatal("out of memory")
		} else if w.text == "BAD" {
			found = append(found, object{"range": w.span(), "message": "a bad word", "code": 7})
		}
	}
	send(object{"method": "textDocument/publishDiagnostics", "params": object{"uri": uri, "version": version, "diagnostics": found}})
}
