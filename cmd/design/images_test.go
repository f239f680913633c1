package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"termlings/lib/team/confine"
)

func TestOnlyWholePicturesAreEmbedded(t *testing.T) {
	svg := func(content string) string { return `<svg xmlns="http://www.w3.org/2000/svg">` + content + `</svg>` }
	for content, want := range map[string]string{
		"\x89PNG\r\n\x1a\n": "data:image/png;base64,iVBORw0KGgo=",
		"\ufeff" + `<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "http://www.w3.org/Graphics/SVG/1.1/DTD/svg11.dtd" [<!ENTITY ns "x">]>` +
			svg(`<a href="https://example.com"><use href="#a" fill="url( '#b')" id="&ns;"/></a><image href="data:image/png;base64,AA"/><text>url(x)</text>`): "data:image/svg+xml;base64,",
		"KEY=value":                                             "not a picture",
		"<html>" + svg(""):                                      "not a picture",
		svg(`<image href="a.png"/>`):                            `refers to "a.png"`,
		svg(`<use x:href="file:b"/>`):                           `refers to "file:b"`,
		svg(`<g fill="url(c#d)"/>`):                             `refers to "c#d"`,
		svg(`<style><![CDATA[@import "e.css";]]></style>`):      `refers to "e.css"`,
		`<!DOCTYPE svg [<!ENTITY f SYSTEM "f.txt">]>` + svg(""): `refers to "f.txt"`,
		`<?xml-stylesheet href="g.css"?>` + svg(""):             "refers to",
		svg(`<<image href="h.png"/>`):                           "syntax error",
	} {
		if address, err := embed([]byte(content)); !strings.Contains(fmt.Sprint(address, err), want) {
			t.Errorf("%s: got %.40s, %v; want %s", content, address, err, want)
		}
	}
}

func TestDataAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"image/png;base64,YW\n Jj+w==": "abc\xfb", "image/png;BASE64,YQ": "a", "image/svg+xml,%3Csvg%3E": "<svg>",
		`image/svg+xml,<svg width="100%" fill="%23fff">`: `<svg width="100%" fill="#fff">`,
	} {
		if data, err := decodeData(address); string(data) != want || err != nil {
			t.Errorf("%s: got %q, %v", address, data, err)
		}
	}
}

func TestDownloadsAreBounded(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for r.URL.Path == "/endless" && r.Context().Err() == nil {
			w.Write(make([]byte, 1<<20))
		}
		<-r.Context().Done()
	}))
	defer server.Close()
	if data, err := (loader{ctx: t.Context(), fetch: true}).download(confine.Files{}, server.URL+"/endless"); len(data) != maxImage+1 || err != nil {
		t.Errorf("got %d bytes, %v", len(data), err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := (loader{ctx: ctx, fetch: true}).download(confine.Files{}, server.URL+"/silent"); !strings.Contains(fmt.Sprint(err), "did not arrive") {
		t.Error(err)
	}
}
