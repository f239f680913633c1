// Attempt does one thing that a shell cannot, for the sandbox's tests, and exits
// 0 if that worked.
//
//	attempt listen unix|tcp ADDRESS FILE   serve, and write the address to FILE
//	attempt connect unix|tcp ADDRESS
//	attempt fetch URL [BODY [HEADER...]]   get or post, through the environment's proxy
//	attempt send udp|tcp ADDRESS           send without connecting
//	attempt receive ADDRESS FILE           write the address, then each datagram, to FILE
//	attempt swap ENDING                    plant files through a path that changes meanwhile
//	attempt calls SEED [EXCEPT...]         change files at random, and print what each call gave
//	attempt landlocked COMMAND...          run a command that may make no symbolic link
//	attempt linger FILE UNTIL              create a file, with a call that seems to last
//	attempt hijack FILE                    have process 1 create a file
//	attempt overlay                        begin an overlay that is mounted nowhere
//	attempt move DIR TO                    rename, or else delete, as if it had been copied
//	attempt pty                            open a new terminal
//	attempt type                           push a key into the terminal on standard input
//	attempt as UID COMMAND...              run a command as that user
package main

import (
	"log"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/pty"
)

func main() {
	log.SetFlags(0)
	switch args := os.Args[2:]; os.Args[1] {
	case "listen":
		listener, err := net.Listen(args[0], args[1])
		check(err)
		check(os.WriteFile(args[2], []byte(listener.Addr().String()), 0o666))
		for {
			conn, err := listener.Accept()
			check(err)
			conn.Close()
		}
	case "connect":
		_, err := net.Dial(args[0], args[1])
		check(err)
	case "fetch":
		fetch(args[0], args[1:])
	case "send":
		send(args[0], args[1])
	case "receive":
		receive(args[0], args[1])
	case "swap":
		swap(args[0])
	case "calls":
		randomCalls(args[0], args[1:])
	case "landlocked":
		landlocked(args)
	case "linger":
		linger(args[0], args[1])
	case "hijack":
		hijack(args[0])
	case "overlay":
		openOverlay()
	case "move":
		runtime.LockOSThread()
		if os.Rename(args[0], args[1]) != nil {
			check(os.RemoveAll(args[0]))
		}
	case "pty":
		_, _, err := pty.Open(80, 24)
		check(err)
	case "type":
		check(unix.IoctlSetPointerInt(0, unix.TIOCSTI, 'x'))
	case "as":
		id, err := strconv.Atoi(args[0])
		check(err)
		check(syscall.Setgroups(nil))
		check(syscall.Setgid(id))
		check(syscall.Setuid(id))
		path, err := exec.LookPath(args[1])
		check(err)
		check(syscall.Exec(path, args[1:], os.Environ()))
	default:
		log.Fatalf("no attempt named %q", os.Args[1])
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
