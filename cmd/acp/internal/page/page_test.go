package page

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"
)

var base, _ = url.Parse("https://user:secret@docs.example/guide/")

func TestFromHTML(t *testing.T) {
	for source, want := range map[string]string{
		`<!doctype html><title>A &amp; B</title><nav>menu</nav><main><h2><a href="#x">Use</a></h2><p>Call  <code>f()</code>,
			see <a href='../api?a=1&amp;b'>the <b>API</b></a>.</main><footer>legal`: "Title: A & B\n\n## Use\n\nCall `f()`, see [the API](https://docs.example/api?a=1&b).",
		`a<script>if (a<b) x("</p>")</SCRIPT><style>p{}</style><!-- <p>no --><svg><title>icon</title></svg><svg/>b < c`: "ab < c",
		"<ol><li><p>one</p><ul><li>in</ul><li></li><li>three</ol>":                                                      "1. one\n  - in\n3. three",
		"<p>so<pre>\n<code><span>if</span> a &lt; b:\n    c</code></pre>then":                                           "so\n\n```\nif a < b:\n    c\n```\n\nthen",
		"<table><tr><th>k<th>v<tr><td><p>a</p><td>1</table>":                                                            "| k | v\n| a | 1",
		`<a href="javascript:x()" title="a>b">run</a><a href=/x></a><img alt="a cat" src=c>`:                            "run (image: a cat)",
		`<main></main><div>all of it</div>`:                                                                             "all of it",
	} {
		if got := FromHTML(source, base); got != want {
			t.Errorf("%s\ngave %q\n not %q", source, got, want)
		}
	}
}

func FuzzFromHTML(f *testing.F) {
	f.Add(`<main role=main><a href=x><pre></pre></pre><td><li><h1 a="`)
	f.Fuzz(func(t *testing.T, source string) {
		if got := FromHTML(source, base); utf8.ValidString(source) && !utf8.ValidString(got) {
			t.Errorf("%q gave %q", source, got)
		}
	})
}

func fetched(address string, proxy *url.URL) string {
	content, err := get(address, http.ProxyURL(proxy))
	if err != nil {
		return "error: " + err.Error()
	}
	return content
}

func TestKindsOfAnswer(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/data", http.StatusFound)
		case "/data":
			w.Header().Set("Content-Type", "application/json")
			io.WriteString(w, `{"a":"<b>"}`)
		case "/latin":
			w.Header().Set("Content-Type", "text/html")
			io.WriteString(w, "<p>\x93caf\xe9\x94")
		case "/pdf":
			io.WriteString(w, "%PDF-1.7")
		case "/endless":
			for err := error(nil); err == nil; {
				_, err = io.WriteString(w, strings.Repeat("more ", 1000))
			}
		default:
			http.Error(w, "try /data", http.StatusNotFound)
		}
	}))
	defer site.Close()
	for path, ending := range map[string]string{
		"/moved": "/data]\n" + `{"a":"<b>"}`, "/latin": "“café”", "/pdf": "but application/pdf: download it with a command",
		"/endless": "[the page is cut at 10 MiB]", "/none": "answered 404 Not Found\ntry /data",
	} {
		if got := fetched(site.URL+path, nil); !strings.HasSuffix(got, ending) {
			t.Errorf("%s gave %.200q", path, got)
		}
	}
}

func TestAProxysRefusalIsPassedOn(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "ask for "+r.Host, http.StatusForbidden)
	}))
	defer proxy.Close()
	at, _ := url.Parse(proxy.URL)
	for _, address := range []string{"http://127.0.0.1:1/", "https://127.0.0.1:1/"} {
		if got := fetched(address, at); !strings.HasPrefix(got, "error: ") || !strings.HasSuffix(got, "403 Forbidden\nask for 127.0.0.1:1") {
			t.Errorf("%s gave %q", address, got)
		}
	}
}
