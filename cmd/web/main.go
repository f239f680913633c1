// Web serves the team at a glance to the operator's browser, as one read-only page.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"syscall"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/team/gate"
)

type input struct {
	Port int `cli:"port" help:"listen on this port of 127.0.0.1; by default any free one"`
}

type result struct {
	URL  string `json:"url"`
	Port int    `json:"port"`
}

func main() {
	gate.Main(cli.Tool{Name: "web", Summary: "watch the team in a browser", Related: []string{"presence", "activity", "usage"}, Actions: []cli.Action{{
		Name: "serve", Summary: "print the address of a live, read-only page, and serve it until interrupted", Run: gate.Do(serve),
	}}})
}

func serve(c *gate.Call, in input) error {
	listener, err := listen(in.Port)
	if err != nil {
		return err
	}
	defer listener.Close()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	// A browser sends the fragment to no server, so no log or Referer can hold the token.
	token := rand.Text()
	r := result{
		URL:  fmt.Sprintf("http://%s/#%s", listener.Addr(), token),
		Port: listener.Addr().(*net.TCPAddr).Port,
	}
	if err := c.Stream(r, func() { c.Printf("%s\n", r.URL) }); err != nil {
		return err
	}
	if !c.JSON {
		diag.Notef("open that address, and keep it to yourself; Ctrl-C stops the page")
		diag.Notef("from another machine, first run there: ssh -N -L %d:%s THIS-MACHINE", r.Port, listener.Addr())
	}

	board := newBoard()
	failed := make(chan error)
	for _, follow := range followers(c.WS, c.Caller.Member) {
		go func() {
			defer diag.Crash()
			failed <- follow(ctx, board)
		}()
	}
	go func() { failed <- newServer(token, board).Serve(listener) }()
	return <-failed // the followers return nil at a signal
}

func listen(port int) (net.Listener, error) {
	if port < 0 || port > 65535 {
		return nil, fmt.Errorf("%d is not a port: give one from 1 to 65535", port)
	}
	listener, err := net.Listen("tcp4", fmt.Sprint("127.0.0.1:", port))
	if errno := syscall.Errno(0); errors.As(err, &errno) {
		return nil, diag.Hint(fmt.Errorf("cannot listen on port %d: %w", port, errno), "give another --port, or none to get a free one")
	}
	return listener, err
}
