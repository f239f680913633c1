// Web-server stands in for any web server, and for a user's own proxy.
//
//	web-server DIR [ADDRESS]
//
// It listens at ADDRESS, or on loopback, and writes HOST:PORT to DIR/address. It answers
// with the file of that path in DIR/files, or else with "HOST says hello". A file whose
// name ends in .redirect gives the address to go to. As a proxy it plays every host
// itself. Each request adds a line to DIR/requests: the method, the target, and the
// values of the headers that hold credentials.
package main

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

var dir, address string

func main() {
	log.SetFlags(0)
	dir = os.Args[1]
	listener, err := net.Listen("tcp", append(os.Args, "127.0.0.1:0")[2])
	check(err)
	address = listener.Addr().String()
	check(os.MkdirAll(filepath.Join(dir, "files"), 0o777))
	check(os.WriteFile(filepath.Join(dir, "requests"), nil, 0o666))
	check(os.WriteFile(filepath.Join(dir, "address"), []byte(address), 0o666))
	log.Fatal(http.Serve(listener, http.HandlerFunc(serve)))
}

func serve(w http.ResponseWriter, r *http.Request) {
	line := []string{r.Method, r.RequestURI}
	for _, name := range []string{"Proxy-Authorization", "Authorization", "X-Api-Key", "X-Goog-Api-Key"} {
		if value := r.Header.Get(name); value != "" {
			line = append(line, name+"="+value)
		}
	}
	requests, err := os.OpenFile(filepath.Join(dir, "requests"), os.O_WRONLY|os.O_APPEND, 0)
	check(err)
	fmt.Fprintln(requests, strings.Join(line, " "))
	requests.Close()
	path := filepath.Join(dir, "files", filepath.Clean("/"+r.URL.Path))
	if r.Method == http.MethodConnect {
		tunnelToSelf(w)
	} else if target, err := os.ReadFile(path + ".redirect"); err == nil {
		http.Redirect(w, r, strings.TrimSpace(string(target)), http.StatusFound)
	} else if info, err := os.Stat(path); err == nil && !info.IsDir() {
		http.ServeFile(w, r, path)
	} else {
		fmt.Fprintf(w, "%s says hello\n", r.Host)
	}
}

func tunnelToSelf(w http.ResponseWriter) {
	self, err := net.Dial("tcp", address)
	check(err)
	defer self.Close()
	conn, _, err := http.NewResponseController(w).Hijack()
	check(err)
	defer conn.Close()
	io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
	go io.Copy(self, conn)
	io.Copy(conn, self)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
