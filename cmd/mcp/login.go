package main

import (
	"bufio"
	"context"
	"errors"
	"os"
	"sync"

	"termlings/lib/proto/mcp"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
)

type loginInput struct {
	Server string `cli:"server,arg,required" help:"a name in the config, or a URL"`
	source
}

type loginResult struct {
	Server   string `json:"server"`
	SignedIn bool   `json:"signedIn"`
}

func login(c *cli.Call, in loginInput) error {
	servers, err := in.servers(in.Server)
	if err != nil {
		return err
	}
	if err := signIn(interruptible(), servers[0], nil); err != nil {
		return err
	}
	return c.Done(loginResult{servers[0].Name, true}, "Signed in to %s.", servers[0].Name)
}

func logout(c *cli.Call, in loginInput) error {
	servers, err := in.servers(in.Server)
	if err != nil {
		return err
	}
	result := loginResult{Server: servers[0].Name}
	had, err := mcp.SignOut(servers[0])
	if err != nil {
		return err
	} else if !had {
		return c.Done(result, "You were not signed in to %s.", result.Server)
	}
	return c.Done(result, "Forgot the tokens of %s.", result.Server)
}

// signingIn makes the servers of one list take turns at the user's attention.
var signingIn sync.Mutex

// pastedLines are those typed at the terminal, or nil without one.
var pastedLines = sync.OnceValue(func() <-chan string {
	if !cli.Interactive() {
		return nil
	}
	lines := make(chan string)
	go func() {
		for scanner := bufio.NewScanner(os.Stdin); scanner.Scan(); {
			lines <- scanner.Text()
		}
	}()
	return lines
})

func signIn(ctx context.Context, server mcp.Server, challenge *mcp.Challenge) error {
	signingIn.Lock()
	defer signingIn.Unlock()
	pasted := pastedLines()
	err := mcp.SignIn(ctx, server, challenge, mcp.Person{Pasted: pasted, Visit: func(page string) {
		diag.Notef("to sign in to %s, open %s", server.Name, page)
		if pasted != nil {
			diag.Notef("if the browser is on another machine, it ends at a page that cannot be loaded; paste that page's address here")
		}
		mcp.OpenBrowser(page)
	}})
	if errors.Is(err, context.Canceled) {
		return errors.New("signing in was cancelled")
	}
	return err
}
