// Picture looks at pictures for the test scripts.
//
//	picture size PNG          its width and height
//	picture at PNG X Y        one pixel, as #RRGGBBAA
//	picture diff PNG PNG      how many pixels plainly differ
//	picture draw SVG...       has Chromium draw each as SVG.png
//	picture serve DIR         serves DIR on loopback, at the address in DIR/url
package main

import (
	"context"
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"

	"termlings/lib/proto/cdp"
	"termlings/lib/sys/disk"
)

func main() {
	switch args := os.Args[2:]; os.Args[1] {
	case "size":
		size := load(args[0]).Bounds().Size()
		fmt.Printf("%dx%d\n", size.X, size.Y)
	case "at":
		c := color.NRGBAModel.Convert(load(args[0]).At(must(strconv.Atoi(args[1])), must(strconv.Atoi(args[2])))).(color.NRGBA)
		fmt.Printf("#%02X%02X%02X%02X\n", c.R, c.G, c.B, c.A)
	case "diff":
		fmt.Println(diff(load(args[0]), load(args[1])))
	case "draw":
		draw(args)
	case "serve":
		server := httptest.NewServer(http.FileServer(http.Dir(args[0])))
		check(disk.Write(args[0]+"/url", []byte(server.URL), disk.Disposable))
		select {}
	default:
		log.Fatalf("no action %q", os.Args[1])
	}
}

func load(path string) image.Image { return must(png.Decode(must(os.Open(path)))) }

// diff passes over the small differences of smoothed edges.
func diff(a, b image.Image) (count int) {
	if a.Bounds() != b.Bounds() {
		log.Fatalf("the sizes differ: %v and %v", a.Bounds().Size(), b.Bounds().Size())
	}
	far := func(m, n uint32) bool { return max(m, n)-min(m, n) > 80<<8 }
	for y := range a.Bounds().Dy() {
		for x := range a.Bounds().Dx() {
			r1, g1, b1, a1 := a.At(x, y).RGBA()
			r2, g2, b2, a2 := b.At(x, y).RGBA()
			if far(r1, r2) || far(g1, g2) || far(b1, b2) || far(a1, a2) {
				count++
			}
		}
	}
	return count
}

// draw shows each file as an image, which fails unless it is well-formed.
func draw(paths []string) {
	ctx := context.Background()
	browser := must(cdp.Start(ctx, cdp.Options{Args: []string{"--force-color-profile=srgb", "--font-render-hinting=none", "--disable-lcd-text", "--disable-gpu"}}))
	defer browser.Close()
	page := must(browser.NewPage(ctx))
	for _, path := range paths {
		var drawn []byte
		check(page.Evaluate(ctx, `(async () => {
			const image = new Image();
			image.src = "data:image/svg+xml;base64,`+base64.StdEncoding.EncodeToString(must(os.ReadFile(path)))+`";
			await image.decode();
			const canvas = Object.assign(document.createElement("canvas"), {width: image.width, height: image.height});
			canvas.getContext("2d").drawImage(image, 0, 0);
			return canvas.toDataURL().split(",")[1];
		})()`, &drawn))
		check(os.WriteFile(path+".png", drawn, 0o666))
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
