// Model-server stands in for a model service, on loopback.
//
//	model-server [-window TOKENS] [-key KEY] [-quirks A,B] DIR
//
// It writes its address to DIR/url and prints it. "go doc ./testscripts/modelserver"
// tells how to script its replies and what it logs in DIR.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"

	"termlings/lib/sys/disk"
	"termlings/testscripts/modelserver"
)

func main() {
	var server modelserver.Server
	flag.IntVar(&server.Window, "window", 0, "context window, in tokens of four bytes")
	flag.StringVar(&server.Key, "key", "", "the only key to accept")
	flag.StringVar(&server.Quirks, "quirks", "", "quirks to play, with commas between them")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: model-server [-window TOKENS] [-key KEY] [-quirks A,B] DIR")
	}
	server.Dir = flag.Arg(0)
	if err := os.MkdirAll(server.Dir, 0o777); err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	url := "http://" + listener.Addr().String()
	if err := disk.Write(filepath.Join(server.Dir, "url"), []byte(url+"\n"), disk.Disposable); err != nil {
		log.Fatal(err)
	}
	fmt.Println(url)
	log.Fatal(http.Serve(listener, &server))
}
