// Meta-server stands in for Meta's Marketing API on loopback.
//
//	meta-server DIR
//
// It writes its address to DIR/url and each request to DIR/requests, and takes
// the token EAAstandin. DIR/act_ID/account.json is an account. Beside it, the
// lists campaigns, ads, and the insights account, campaign and daily are in
// NAME.jsonl, and are served two to a page; a row of insights is served if its
// date_start is in the time range. Each request uses up a line of DIR/faults: ok,
// html, cut, heavy, or "throttle MINUTES".
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"

	"termlings/lib/sys/disk"
)

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	check(os.Chdir(os.Args[1]))
	check(disk.Write("url", []byte("http://"+listener.Addr().String()), disk.Disposable))
	http.HandleFunc("/{version}/{account}", guarded(func(w http.ResponseWriter, r *http.Request) {
		data, _ := os.ReadFile(r.PathValue("account") + "/account.json")
		w.Write(data)
	}))
	http.HandleFunc("/{version}/{account}/{edge}", guarded(servePage))
	http.HandleFunc("/next", guarded(http.NotFound))
	check(http.Serve(listener, nil))
}

func guarded(serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		check(disk.Append("requests", r.URL.RequestURI()))
		refuse := func(code, subcode int, message string) {
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprintf(w, `{"error": {"type": "OAuthException", "code": %d, "error_subcode": %d, "message": %q}}`, code, subcode, message)
		}
		faults, _ := os.ReadFile("faults")
		line, later, _ := strings.Cut(string(faults), "\n")
		check(os.WriteFile("faults", []byte(later), 0o666))
		switch fault, minutes, _ := strings.Cut(line, " "); {
		case r.Header.Get("Authorization") != "Bearer EAAstandin":
			refuse(190, 0, "Malformed access token "+r.Header.Get("Authorization"))
		case fault == "throttle":
			w.Header().Set("X-Business-Use-Case-Usage", `{"1": [{"estimated_time_to_regain_access": `+minutes+`}]}`)
			refuse(80004, 2446079, "There have been too many calls to this ad-account.")
		case fault == "heavy":
			refuse(100, 1487534, "Too much data")
		case fault == "html":
			http.Error(w, "<html><title>Bad Gateway</title></html>", http.StatusBadGateway)
		case fault == "cut":
			w.Header().Set("Content-Length", "999")
			fmt.Fprint(w, `{"data": [`)
		default:
			serve(w, r)
		}
	}
}

func servePage(w http.ResponseWriter, r *http.Request) {
	var days struct{ Since, Until string }
	list := r.PathValue("edge")
	if list == "insights" {
		check(json.Unmarshal([]byte(r.FormValue("time_range")), &days))
		list = r.FormValue("level")
		if r.FormValue("time_increment") == "1" {
			list = "daily"
		}
	}
	data, _ := os.ReadFile(r.PathValue("account") + "/" + list + ".jsonl")
	var found []string
	for line := range strings.Lines(string(data)) {
		var row struct {
			Date string `json:"date_start"`
		}
		check(json.Unmarshal([]byte(line), &row))
		if days.Since <= row.Date && row.Date <= days.Until {
			found = append(found, line)
		}
	}
	from, _ := strconv.Atoi(r.FormValue("after"))
	to, next := min(from+2, len(found)), ""
	if to < len(found) {
		next = fmt.Sprintf(`, "next": "http://%s/next?access_token=EAAstandin"`, r.Host)
	}
	fmt.Fprintf(w, `{"data": [%s], "paging": {"cursors": {"after": "%d"}%s}}`, strings.Join(found[from:to], ","), to, next)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
