// Webhook receives posts on loopback.
//
//	webhook DIR
//
// It writes its address to DIR/url, and appends each request's idempotency key
// and body to DIR/requests. It then waits for as long as DIR/hold exists, and
// answers with the status in DIR/status, or 200. The status "cut" hangs up.
package main

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"termlings/lib/sys/disk"
)

func main() {
	if err := os.Chdir(os.Args[1]); err != nil {
		log.Fatal(err)
	}
	requests, openErr := os.OpenFile("requests", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if openErr != nil || err != nil {
		log.Fatal(openErr, err)
	}
	disk.Write("url", []byte("http://"+listener.Addr().String()), disk.Disposable)
	log.Fatal(http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(requests, "%s %s\n", r.Header.Get("Idempotency-Key"), body)
		for disk.Exists("hold") {
			time.Sleep(10 * time.Millisecond)
		}
		answer, _ := os.ReadFile("status")
		if status, err := strconv.Atoi(strings.TrimSpace(string(answer))); err == nil {
			http.Error(w, "nothing at "+r.URL.Path, status)
		} else if len(answer) > 0 {
			panic(http.ErrAbortHandler)
		}
	})))
}
