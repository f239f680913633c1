package main

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"termlings/lib/app/records"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

var errNoImage = diag.Hint(errors.New("it is not a picture"), "give a PNG, JPEG, GIF, WebP or SVG file")

// embed returns an image as a data: address. Its type goes by its content, so
// no other kind of file can be copied into an SVG.
func embed(data []byte) (string, error) {
	kind := http.DetectContentType(data)
	if !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind) {
		markup, err := text.UTF8("the image", data)
		if err != nil {
			markup = []byte(text.Lossy(string(data))) // XML declares its own encoding, and is embedded unchanged
		}
		if err := checkSVG(markup); err != nil {
			return "", err
		}
		kind = "image/svg+xml"
	}
	return "data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(data), nil
}

// checkSVG refuses an SVG that needs another file. The browser would draw it
// without, but another viewer of our SVG might open what it names.
func checkSVG(data []byte) error {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.Strict = false // Illustrator declares entities
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	inStyle := regexp.MustCompile(`(?i)(?:url\(|@import\s*["'])[\s"']*([^"')]+)`)
	external := regexp.MustCompile(`<!ENTITY[^>"']*\s(?:SYSTEM|PUBLIC)\s*["']([^"']*)`)
	var references []string
	collect := func(pattern *regexp.Regexp, in string) {
		for _, match := range pattern.FindAllStringSubmatch(in, -1) {
			references = append(references, match[1])
		}
	}
	root, element := "", ""
	for root == "" || root == "svg" {
		token, err := decoder.RawToken()
		if err != nil && err != io.EOF && root == "svg" {
			return err
		} else if err != nil {
			break
		}
		switch token := token.(type) {
		case xml.StartElement:
			element = token.Name.Local
			root = cmp.Or(root, element)
			for _, attribute := range token.Attr {
				collect(inStyle, attribute.Value)
				if attribute.Name.Local == "href" && element != "a" {
					references = append(references, attribute.Value)
				}
			}
		case xml.CharData:
			if element == "style" {
				collect(inStyle, string(token))
			}
		case xml.ProcInst:
			if token.Target == "xml-stylesheet" {
				references = append(references, "a style sheet")
			}
		case xml.Directive:
			collect(external, "<!"+string(token))
		}
	}
	if root != "svg" {
		return errNoImage
	}
	for _, reference := range references {
		if r := strings.TrimSpace(reference); r != "" && r[0] != '#' && !strings.HasPrefix(r, "data:") {
			return diag.Hint(fmt.Errorf("it refers to %q", records.Excerpt(r, 60)), "export the SVG with its images and fonts embedded")
		}
	}
	return nil
}
