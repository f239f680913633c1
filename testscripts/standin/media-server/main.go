// Media-server stands in for Gemini's image and video models on loopback.
//
//	media-server DIR
//
// It writes its address to DIR/url, and each request's method, path, key and body
// to DIR/requests. Each request uses up a line of DIR/faults: ok, 429, 503, 403,
// 404, html, cut, hang, pending, filtered or link (to an interaction's video, which
// is otherwise inline). Linked videos lie on a second address.
package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"termlings/lib/sys/disk"
)

func main() {
	check(os.Chdir(os.Args[1]))
	elsewhere := httptest.NewServer(logged(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "\x00moving picture") }))
	service := httptest.NewServer(logged(func(w http.ResponseWriter, r *http.Request) { serve(w, r, elsewhere.URL) }))
	check(disk.Write("url", []byte(service.URL), disk.Disposable))
	select {}
}

func logged(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		file, err := os.OpenFile("requests", os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
		check(err)
		fmt.Fprintf(file, "%s %s key=%s; %s\n", r.Method, r.URL.Path, r.Header.Get("X-Goog-Api-Key"), body)
		check(file.Close())
		next(w, r)
	}
}

func serve(w http.ResponseWriter, r *http.Request, elsewhere string) {
	faults, _ := os.ReadFile("faults")
	fault, later, _ := strings.Cut(string(faults), "\n")
	check(os.WriteFile("faults", []byte(later), 0o666))
	refuse := func(code int, status string) {
		w.WriteHeader(code)
		fmt.Fprintf(w, `{"error": {"code": %d, "status": %q, "message": "Not now"}}`, code, status)
	}
	made := func(video string) {
		fmt.Fprintf(w, `{"status": "completed", "steps": [{"type": "user_input", "content": [{"type": "video", "data": "AAAA"}]},
			{"type": "model_output", "content": [{"type": "video", "mime_type": "video/mp4", %s}]}]}`, video)
	}
	switch isImage, isInteraction := strings.HasSuffix(r.URL.Path, ":generateContent"), r.URL.Path == "/v1beta/interactions/v1_a"; {
	case fault == "429":
		refuse(429, "RESOURCE_EXHAUSTED")
	case fault == "503":
		refuse(503, "UNAVAILABLE")
	case fault == "403":
		refuse(403, "PERMISSION_DENIED")
	case fault == "404":
		refuse(404, "NOT_FOUND")
	case fault == "html":
		http.Error(w, "<html><title>Bad Gateway</title></html>", http.StatusBadGateway)
	case fault == "cut":
		w.Header().Set("Content-Length", "999")
		fmt.Fprint(w, `{"na`)
	case fault == "hang":
		<-r.Context().Done()
	case fault == "pending":
		fmt.Fprint(w, `{"status": "in_progress"}`)
	case fault == "link":
		made(`"uri": "http://` + r.Host + `/download"`)
	case fault == "filtered" && isInteraction:
		fmt.Fprint(w, `{"status": "failed", "errors": [{"message": "Too lifelike."}]}`)
	case isInteraction:
		made(`"data": "AGlubGluZSBwaWN0dXJl"`)
	case r.URL.Path == "/v1beta/interactions":
		fmt.Fprint(w, `{"id": "v1_a", "status": "in_progress"}`)
	case fault == "filtered" && isImage:
		fmt.Fprint(w, `{"candidates": [{"finishReason": "IMAGE_SAFETY"}]}`)
	case fault == "filtered":
		fmt.Fprint(w, `{"done": true, "response": {"generateVideoResponse": {"raiMediaFilteredReasons": ["Too lifelike."]}}}`)
	case isImage: // a draft, and then the start of a GIF
		fmt.Fprint(w, `{"candidates": [{"content": {"parts": [{"thought": true, "inlineData": {"mimeType": "image/png", "data": "AAAA"}},
			{"inlineData": {"mimeType": "image/gif", "data": "R0lGODlh"}}]}}]}`)
	case r.Method == http.MethodPost:
		fmt.Fprint(w, `{"name": "models/m/operations/1"}`)
	case r.URL.Path == "/download":
		http.Redirect(w, r, elsewhere+"/file", http.StatusFound)
	default:
		fmt.Fprintf(w, `{"done": true, "response": {"generateVideoResponse": {"generatedSamples": [{"video": {"uri": "http://%s/download"}}]}}}`, r.Host)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
