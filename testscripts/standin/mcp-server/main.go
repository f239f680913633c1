// Mcp-server serves package mcpserver on standard input and output.
//
//	mcp-server [QUIRK...]
//
// With the quirk "stubborn" it outlasts its input and SIGTERM. If MCP_LOG names
// a file, each message adds a line to it: the process id and the method.
// If MCP_ADDRESS names a file, it serves HTTP on loopback instead, writes its address
// there, and wants MCP_TOKEN as the Authorization header.
package main

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"termlings/lib/proto/jsonrpc"
	"termlings/testscripts/mcpserver"
)

func main() {
	server := &mcpserver.Server{Quirks: os.Args[1:]}
	if log, err := os.OpenFile(os.Getenv("MCP_LOG"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666); err == nil {
		server.Log = func(method string) { fmt.Fprintln(log, os.Getpid(), method) }
	}
	if slices.Contains(server.Quirks, "stubborn") {
		signal.Ignore(syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT, syscall.SIGPIPE)
		defer time.Sleep(5 * time.Minute)
	}
	if path := os.Getenv("MCP_ADDRESS"); path != "" {
		server.Token = os.Getenv("MCP_TOKEN")
		os.WriteFile(path, []byte(httptest.NewServer(server).URL), 0o666)
		select {}
	}
	fmt.Println("a banner, as real servers print by mistake")
	server.Serve(context.Background(), jsonrpc.Lines(os.Stdin, os.Stdout))
}
