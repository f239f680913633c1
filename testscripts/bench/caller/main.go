// Caller times a call through whatever proxy its environment names, and prints nanoseconds.
//
//	caller model      the median time to the first byte of 200 answers
//	caller download   the time of one download by plain HTTP
//	caller tunnel     the same through CONNECT
package main

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"termlings/testscripts/scratch"
)

const size = 200e6

func main() {
	began := time.Now()
	var body io.Reader
	switch os.Args[1] {
	case "model":
		times := make([]time.Duration, 200)
		for i := range times {
			times[i] = firstByte()
		}
		slices.Sort(times)
		fmt.Println(int64(times[len(times)/2]))
		return
	case "download":
		body = scratch.Must(http.Get("http://files.test/")).Body
	case "tunnel":
		conn := scratch.Must(net.Dial("tcp", strings.TrimPrefix(os.Getenv("HTTPS_PROXY"), "http://")))
		io.WriteString(conn, "CONNECT files.test:443 HTTP/1.1\r\nHost: files.test:443\r\n\r\n")
		body = conn
	}
	// Not io.Discard's own small buffer, which would be what is measured.
	if n := scratch.Must(io.CopyBuffer(struct{ io.Writer }{io.Discard}, struct{ io.Reader }{body}, make([]byte, 256<<10))); n < size {
		log.Fatalf("only %d bytes came", n)
	}
	fmt.Println(int64(time.Since(began)))
}

// firstByte sends as much as a turn with a middling context does.
func firstByte() time.Duration {
	body := `{"model": "gpt-5", "stream": true, "input": "` + strings.Repeat("word ", 20_000) + `"}`
	request := scratch.Must(http.NewRequest(http.MethodPost, os.Getenv("OPENAI_BASE_URL")+"/responses", strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+os.Getenv("OPENAI_API_KEY"))
	began := time.Now()
	response := scratch.Must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	scratch.Must(response.Body.Read(make([]byte, 1)))
	took := time.Since(began)
	if rest := scratch.Must(io.ReadAll(response.Body)); response.StatusCode != http.StatusOK {
		log.Fatalf("%s: %s", response.Status, rest)
	}
	return took
}
