// Package page gets a web page as text. It does so in a process of its own, which the
// fetch tool starts in the session's sandbox, and it uses the proxy that the environment names.
package page

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/libexec"
	"termlings/lib/sys/text"
)

// Flag, with an address after it, makes acp that process.
const Flag = "--fetch-page"

const (
	largest  = 10 << 20
	patience = time.Minute
)

// Address checks what a model gave as an address. Without a scheme it is HTTPS.
func Address(given string) (string, error) {
	const longest = 8 << 10
	given = strings.TrimSpace(given)
	if !strings.Contains(given, "://") {
		given = "https://" + given
	}
	address, err := url.Parse(given)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" || len(given) > longest {
		return "", errors.New("url must be an http:// or https:// address, of at most 8 KiB")
	}
	return address.String(), nil
}

// Main prints the page, or why there is none, and returns the exit status.
func Main(address string) int {
	content, err := get(address, http.ProxyFromEnvironment)
	if err != nil {
		fmt.Print(err)
		return 1
	}
	fmt.Print(content)
	return 0
}

func get(address string, proxy func(*http.Request) (*url.URL, error)) (string, error) {
	request, err := http.NewRequest(http.MethodGet, address, nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("User-Agent", "termlings/"+libexec.Version())
	request.Header.Set("Accept", "text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.5")
	transport := &http.Transport{Proxy: proxy, OnProxyConnectResponse: checkTunnel}
	defer transport.CloseIdleConnections()
	response, err := (&http.Client{Transport: transport, Timeout: patience}).Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	final := response.Request.URL
	content, err := read(response, final)
	if response.StatusCode/100 != 2 {
		return "", refusal(final.Host, response, content)
	} else if err != nil {
		return "", err
	}
	if final.String() != address {
		content = "[redirected to " + final.Redacted() + "]\n" + content
	}
	return cmp.Or(content, "(the page has no text; it may need a browser)"), nil
}

// checkTunnel keeps the words with which a proxy refuses HTTPS, which net/http would drop.
func checkTunnel(_ context.Context, proxy *url.URL, _ *http.Request, response *http.Response) error {
	if response.StatusCode == http.StatusOK {
		return nil
	}
	content, _ := read(response, proxy) // the status is enough without it
	return refusal("the proxy", response, content)
}

func refusal(who string, response *http.Response, content string) error {
	const longest = 2000
	return errors.New(strings.TrimSpace(fmt.Sprintf("%s answered %s\n%s", who, response.Status, text.Cut(content, longest))))
}

// read returns a body as text.
func read(response *http.Response, base *url.URL) (string, error) {
	body := bufio.NewReader(response.Body)
	start, _ := body.Peek(512)
	kind, parameters, _ := mime.ParseMediaType(cmp.Or(response.Header.Get("Content-Type"), http.DetectContentType(start)))
	isWide := bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff"))
	if !isWide && (bytes.IndexByte(start, 0) >= 0 || !strings.HasPrefix(http.DetectContentType(start), "text/")) {
		return "", fmt.Errorf("that is not text, but %s: download it with a command", kind)
	}
	data, err := io.ReadAll(io.LimitReader(body, largest+1))
	if err != nil {
		return "", fmt.Errorf("the page broke off: %w", err)
	}
	var notes string
	if len(data) > largest {
		notes = fmt.Sprintf("\n[the page is cut at %d MiB]", largest>>20)
	}
	content, understood := decode(data, parameters["charset"])
	if !understood {
		notes += "\n[the page is not UTF-8, so characters outside ASCII are lost]"
	}
	if kind == "text/html" || kind == "application/xhtml+xml" {
		content = FromHTML(content, base)
	}
	return content + notes, nil
}

// decode takes Unicode, and the Western encoding that browsers fall back on.
func decode(data []byte, charset string) (content string, understood bool) {
	if content, err := text.Decode("the page", data); err == nil {
		return content, true
	}
	if charset == "" {
		_, declared, _ := strings.Cut(strings.ToLower(string(data[:min(len(data), 2048)])), "charset=")
		charset = strings.TrimLeft(declared, `"'`)
	}
	is := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(strings.ToLower(charset), name) })
	}
	if charset != "" && !is("iso-8859-1", "latin1", "windows-1252") {
		return strings.ToValidUTF8(string(data), "\ufffd"), is("utf")
	}
	var western strings.Builder
	for _, b := range data {
		if b >= 0x80 && b < 0xa0 { // HTML reads these numbers as Windows does
			western.WriteString(html.UnescapeString(fmt.Sprintf("&#%d;", b)))
		} else {
			western.WriteRune(rune(b))
		}
	}
	return western.String(), true
}
