// Site serves pages for a browser, on loopback.
//
//	site DIR
//
// It writes its address to DIR/url, and appends each form that is sent to /sent to
// DIR/forms. In a page, OTHER stands for its address under another site's name.
// /meet answers once two requests are waiting for it, and /never does not.
package main

import (
	"bytes"
	"embed"
	"fmt"
	"html"
	"log"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"termlings/lib/sys/disk"
)

//go:embed pages
var pages embed.FS

func main() {
	os.MkdirAll(os.Args[1], 0o777)
	if err := os.Chdir(os.Args[1]); err != nil {
		log.Fatal(err)
	}
	forms, openErr := os.OpenFile("forms", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if openErr != nil || err != nil {
		log.Fatal(openErr, err)
	}
	address := "http://" + listener.Addr().String()
	http.HandleFunc("/{page}", func(w http.ResponseWriter, r *http.Request) {
		page, err := pages.ReadFile("pages/" + r.PathValue("page") + ".html")
		if err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Write(bytes.ReplaceAll(page, []byte("OTHER"), []byte(strings.Replace(address, "127.0.0.1", "localhost", 1))))
	})
	http.HandleFunc("/sent", func(w http.ResponseWriter, r *http.Request) {
		r.ParseForm()
		fmt.Fprintln(forms, r.Form.Encode())
		fmt.Fprint(w, "<!doctype html><title>Thanks</title>Thank you.")
	})
	handleLogins()
	handleOddities()
	disk.Write("url", []byte(address), disk.Disposable)
	log.Fatal(http.Serve(listener, nil))
}

func handleLogins() {
	http.HandleFunc("POST /enter", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "dated", Value: "ticket-" + r.FormValue("user"), MaxAge: 3600, HttpOnly: true})
		http.SetCookie(w, &http.Cookie{Name: "undated", Value: r.FormValue("user")})
		http.Redirect(w, r, "/account", http.StatusSeeOther)
	})
	http.HandleFunc("/account", func(w http.ResponseWriter, r *http.Request) {
		if len(r.Cookies()) == 0 {
			http.Redirect(w, r, "/login", http.StatusSeeOther)
			return
		}
		fmt.Fprint(w, "<!doctype html><title>Account</title>")
		for _, cookie := range r.Cookies() {
			fmt.Fprintf(w, "<p>%s cookie of %s</p>", cookie.Name, html.EscapeString(strings.TrimPrefix(cookie.Value, "ticket-")))
		}
	})
}

func handleOddities() {
	meeting := make(chan struct{})
	http.HandleFunc("/meet", func(w http.ResponseWriter, r *http.Request) {
		select {
		case meeting <- struct{}{}:
		case <-meeting:
		case <-r.Context().Done():
			return
		}
		http.Redirect(w, r, "/sent", http.StatusTemporaryRedirect)
	})
	http.HandleFunc("/never", func(_ http.ResponseWriter, r *http.Request) {
		disk.Write("waiting", nil, disk.Disposable)
		<-r.Context().Done()
	})
	http.HandleFunc("/slow", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(400 * time.Millisecond)
		fmt.Fprint(w, "the late answer")
	})
	http.HandleFunc("/cut", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	http.HandleFunc("/redirect", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.FormValue("to"), http.StatusFound) })
	http.HandleFunc("/attachment", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename="parcel.txt"`)
		fmt.Fprint(w, "a parcel")
	})
}
