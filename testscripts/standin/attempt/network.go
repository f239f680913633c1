package main

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// fetch prints the answer, and fails for any status but 200. With a body it posts.
func fetch(url string, more []string) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if len(more) > 0 {
		request, err = http.NewRequest(http.MethodPost, url, strings.NewReader(more[0]))
	}
	check(err)
	for _, header := range more[min(1, len(more)):] {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	response, err := http.DefaultClient.Do(request)
	check(err)
	_, err = io.Copy(os.Stdout, response.Body)
	check(err)
	if response.StatusCode != http.StatusOK {
		log.Fatal(response.Status)
	}
}

// send sends a line without connecting first, in a datagram or by TCP Fast Open.
func send(network, address string) {
	const fastOpen = 0x20000000
	target, err := net.ResolveTCPAddr("tcp4", address)
	check(err)
	kind, flags := unix.SOCK_DGRAM, 0
	if network == "tcp" {
		kind, flags = unix.SOCK_STREAM, fastOpen
	}
	socket, err := unix.Socket(unix.AF_INET, kind, 0)
	check(err)
	fmt.Println("has a socket")
	check(unix.Sendto(socket, []byte("GET /sent HTTP/1.0\r\n\r\n"), flags, &unix.SockaddrInet4{Addr: [4]byte(target.IP.To4()), Port: target.Port}))
}

// receive appends each datagram to the file, after the address.
func receive(address, path string) {
	conn, err := net.ListenPacket("udp", address)
	check(err)
	file, err := os.Create(path)
	check(err)
	fmt.Fprintln(file, conn.LocalAddr())
	for datagram := make([]byte, 1500); ; {
		n, _, err := conn.ReadFrom(datagram)
		check(err)
		fmt.Fprintf(file, "%q\n", datagram[:n])
	}
}
