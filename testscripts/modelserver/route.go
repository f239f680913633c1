package modelserver

import (
	"cmp"
	"net/http"
	"path"
	"strings"
)

// route picks the protocol, and leaves r.Wire empty for a path that none has.
func (s *Server) route(h *http.Request, r *Request) wire {
	name, streams := strings.CutSuffix(path.Base(h.URL.Path), ":streamGenerateContent")
	switch {
	case strings.HasSuffix(h.URL.Path, "/chat/completions"):
		r.Wire = "chat"
	case strings.HasSuffix(h.URL.Path, "/v1/responses"):
		r.Wire = "responses"
		return &responses{s}
	case h.URL.Path == "/v1/messages":
		r.Wire = "anthropic"
		return &anthropic{Server: s}
	case streams && h.URL.Query().Get("alt") == "sse":
		r.Wire, r.Model = "gemini", name
		return &gemini{Server: s, version: strings.Split(h.URL.Path, "/")[1]}
	case h.Header.Get("Anthropic-Version") != "":
		return &anthropic{Server: s}
	case h.Header.Get("X-Goog-Api-Key") != "" || h.URL.Query().Has("pageSize"):
		return &gemini{Server: s}
	}
	return &chat{Server: s}
}

// list answers a GET. The services that page their listings give one model a page.
func (s *Server) list(w http.ResponseWriter, h *http.Request, protocol wire) {
	large, small := cmp.Or(s.Window, 1_000_000), cmp.Or(s.Window, 32_000)
	name := "large"
	window := large
	query := h.URL.Query()
	if query.Get("after_id") == "large" || query.Get("pageToken") == "next" {
		name, window = "small", small
	}
	_, isAnthropic := protocol.(*anthropic)
	_, isGemini := protocol.(*gemini)
	listing := h.URL.Path == "/v1/models" || isGemini && h.URL.Path == "/v1beta/models"
	switch {
	case isAnthropic && path.Dir(h.URL.Path) == "/v1/models" && !s.quirk("oldversion"):
		writeJSON(w, 200, s.anthropicModel(path.Base(h.URL.Path), large))
	case isAnthropic && listing:
		writeJSON(w, 200, object{"data": []object{s.anthropicModel(name, window)}, "has_more": name == "large", "first_id": name, "last_id": name})
	case isGemini && listing:
		page := object{"models": []object{{"name": "models/" + name, "inputTokenLimit": window, "outputTokenLimit": maxOutput, "supportedGenerationMethods": []string{"generateContent"}}}}
		if name == "large" {
			page["nextPageToken"] = "next"
		}
		writeJSON(w, 200, page)
	case listing && s.quirk("llamacpp"):
		writeJSON(w, 200, object{"object": "list", "data": []object{{"id": "small", "owned_by": "llamacpp", "meta": object{"n_ctx_train": 1_000_000}}}})
	case listing:
		writeJSON(w, 200, object{"object": "list", "data": []object{s.chatModel("large", large), s.chatModel("small", small)}})
	case h.URL.Path == "/props" && s.quirk("llamacpp"):
		writeJSON(w, 200, object{"default_generation_settings": object{"n_ctx": small}})
	case h.URL.Path == "/api/ps" && s.quirk("ollama"):
		writeJSON(w, 200, object{"models": []object{{"name": "small:latest", "context_length": small}}})
	default:
		http.NotFound(w, h)
	}
}

func (s *Server) chatModel(name string, window int) object {
	m := object{"id": name, "object": "model", "created": 1, "owned_by": "standin"}
	if s.quirk("openrouter") {
		m["context_length"] = window
	} else if s.quirk("vllm") {
		m["max_model_len"] = window
	}
	return m
}

func (s *Server) anthropicModel(name string, window int) object {
	yes := func(supported bool) object { return object{"supported": supported} }
	modern := !s.quirk("budget") && name != "plain"
	return object{"type": "model", "id": name, "display_name": name, "max_input_tokens": window, "max_tokens": maxOutput, "capabilities": object{
		"effort":   object{"supported": modern, "low": yes(modern), "medium": yes(modern), "high": yes(modern), "max": yes(modern), "xhigh": nil},
		"thinking": object{"supported": name != "plain", "types": object{"adaptive": yes(modern), "enabled": yes(s.quirk("budget")), "disabled": yes(true)}},
	}}
}
