package server

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"
	"unicode/utf8"

	"termlings/lib/model/conversation"
	"termlings/lib/proto/acp"
)

// messageOf turns a prompt into a message for the model. Text that is adjacent
// becomes one part.
func messageOf(blocks []acp.Content) (conversation.Message, error) {
	message := conversation.Message{Role: conversation.RoleUser}
	for _, block := range blocks {
		part, err := partOf(block)
		last := len(message.Parts) - 1
		switch {
		case err != nil:
			return message, badParams("%v", err)
		case part.Image == nil && strings.TrimSpace(part.Text) == "":
		case part.Image == nil && last >= 0 && message.Parts[last].Image == nil:
			message.Parts[last].Text += "\n" + part.Text
		default:
			message.Parts = append(message.Parts, part)
		}
	}
	return message, nil
}

// typedOf returns a prompt as people are shown it, with the names of what it links
// to or embeds. It is "" for a prompt that has none of those.
func typedOf(blocks []acp.Content) string {
	var typed string
	attached := false
	for _, block := range blocks {
		name := strings.TrimPrefix(block.Name, "skill ")
		if block.Resource != nil {
			name = path.Base(pathOf(block.Resource.URI))
		}
		if block.Type == "resource_link" || block.Type == "resource" {
			attached = true
			if !strings.Contains(typed, name) {
				typed += "@" + name
			}
		}
		typed += block.Text
	}
	if !attached {
		return ""
	}
	return typed
}

func partOf(block acp.Content) (conversation.Part, error) {
	switch block.Type {
	case "text":
		return conversation.Part{Text: block.Text}, nil
	case "image":
		image, err := conversation.NewImage(block.Data)
		return conversation.Part{Image: &image}, err
	case "resource_link":
		return conversation.Part{Text: fmt.Sprintf("[%s](%s)", block.Name, pathOf(block.URI))}, nil
	case "resource":
		if block.Resource != nil {
			return resourcePart(*block.Resource)
		}
		return conversation.Part{}, errors.New("a block of type resource has no resource")
	}
	return conversation.Part{}, fmt.Errorf("a prompt cannot hold content of type %q", block.Type)
}

func resourcePart(resource acp.Resource) (conversation.Part, error) {
	content := string(resource.Blob)
	if resource.Text != nil {
		content = *resource.Text
	} else if image, err := conversation.NewImage(resource.Blob); !errors.Is(err, conversation.ErrNotImage) {
		return conversation.Part{Image: &image}, err
	} else if !utf8.ValidString(content) || strings.ContainsRune(content, 0) {
		content = fmt.Sprintf("(%d bytes that are not text)", len(content))
	}
	return conversation.Part{Text: fmt.Sprintf("<attachment from=%q>\n%s\n</attachment>", pathOf(resource.URI), content)}, nil
}

// pathOf gives a file's address in the form that the tools take.
func pathOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return uri
	}
	return strings.TrimSuffix(parsed.Path+"#"+parsed.Fragment, "#")
}
