package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"termlings/lib/sys/jsonx"
)

// A Result is what a tool returned.
type Result struct {
	Content    []Content       `json:"content"`
	Structured json.RawMessage `json:"structuredContent,omitempty"`
	IsError    bool            `json:"isError,omitempty"`
	Unknown    jsonx.Object    `json:",unknown"`
}

// Content is one block of a result, or the resource that one embeds.
type Content struct {
	Type     string       `json:"type,omitempty"` // text, image, audio, resource_link or resource
	Text     *string      `json:"text,omitempty"`
	Data     string       `json:"data,omitempty"` // in base64
	Blob     string       `json:"blob,omitempty"` // a resource's, likewise
	MimeType string       `json:"mimeType,omitempty"`
	URI      string       `json:"uri,omitempty"`
	Resource *Content     `json:"resource,omitempty"`
	Unknown  jsonx.Object `json:",unknown"`
}

// Text returns the blocks as lines, with a note in brackets for each that is no
// text. Structured content is added where no block of text stands for it.
func (r Result) Text() string {
	var blocks []string
	told := false
	for _, block := range r.Content {
		switch resource := cmp.Or(block.Resource, &block); {
		case block.Text != nil:
			blocks = append(blocks, *block.Text)
			told = true
		case resource.Text != nil:
			blocks = append(blocks, fmt.Sprintf("[resource %s]\n%s", resource.URI, *resource.Text))
		default:
			blocks = append(blocks, "["+strings.Join(strings.Fields(block.Type+" "+resource.URI+" "+resource.MimeType), " ")+"]")
		}
	}
	if !told && r.Structured != nil && string(r.Structured) != "null" {
		blocks = append(blocks, string(r.Structured))
	}
	return strings.Join(blocks, "\n")
}
