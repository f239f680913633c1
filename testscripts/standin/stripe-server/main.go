// Stripe-server stands in for Stripe's API on loopback.
//
//	stripe-server DIR
//
// It writes its address to DIR/url and each request to DIR/requests, and takes
// the key sk_test_standin. DIR/LIST.jsonl holds a list's objects, which it serves
// two to a page. Each request uses up a line of DIR/faults: ok, 429, html, cut, or
// final for an error that is not to be retried.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"termlings/lib/sys/disk"
)

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	check(os.Chdir(os.Args[1]))
	check(disk.Write("url", []byte("http://"+listener.Addr().String()), disk.Disposable))
	check(http.Serve(listener, http.HandlerFunc(serve)))
}

func serve(w http.ResponseWriter, r *http.Request) {
	check(disk.Append("requests", r.URL.RequestURI()))
	refuse := func(status int, message string) {
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"error": {"type": "api_error", "message": %q}}`, message)
	}
	faults, _ := os.ReadFile("faults")
	fault, later, _ := strings.Cut(string(faults), "\n")
	check(os.WriteFile("faults", []byte(later), 0o666))
	switch list, id, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/v1/"), "/"); {
	case r.Header.Get("Authorization") != "Bearer sk_test_standin":
		refuse(401, "Invalid API Key provided: "+r.Header.Get("Authorization"))
	case fault == "429":
		refuse(429, "Too many requests")
	case fault == "final":
		w.Header().Set("Stripe-Should-Retry", "false")
		refuse(500, "Something broke")
	case fault == "html":
		http.Error(w, "<html><title>Bad Gateway</title></html>", http.StatusBadGateway)
	case fault == "cut":
		w.Header().Set("Content-Length", "999")
		fmt.Fprint(w, `{"object": "li`)
	case list == "balance":
		fmt.Fprint(w, `{"available": [{"currency": "eur"}], "livemode": false}`)
	case id == "":
		found := matching(list, r, "")
		fmt.Fprintf(w, `{"object": "list", "has_more": %t, "data": [%s]}`, len(found) > 2, strings.Join(found[:min(len(found), 2)], ","))
	case len(matching(list, r, id)) == 0:
		refuse(404, "No such object")
	default:
		fmt.Fprint(w, matching(list, r, id)[0])
	}
}

func matching(list string, r *http.Request, id string) (found []string) {
	data, _ := os.ReadFile(list + ".jsonl")
	since, _ := strconv.ParseInt(r.FormValue("created[gte]"), 10, 64)
	for line := range strings.Lines(string(data)) {
		var object struct {
			ID, Type string
			Created  int64
		}
		check(json.Unmarshal([]byte(line), &object))
		fits, _ := path.Match(r.FormValue("type"), object.Type)
		if object.ID == r.FormValue("starting_after") {
			found = nil
		} else if fits && object.Created >= since && slices.Contains([]string{"", object.ID}, id) {
			found = append(found, line)
		}
	}
	return found
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
