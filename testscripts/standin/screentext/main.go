// Screentext feeds standard input to the screen model and prints the result.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"termlings/lib/sys/screen"
)

func main() {
	cols, rows := flag.Int("cols", 80, "the width"), flag.Int("rows", 24, "the height")
	show := flag.String("show", "text", "what to print: text, cursor, forward, repaint or undo")
	flag.Parse()
	input, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	s := screen.New(*cols, *rows)
	effects := s.Feed(input)
	switch *show {
	case "text":
		fmt.Print(s.Text())
	case "cursor":
		col, row, _ := s.Cursor()
		fmt.Printf("%d,%d\n", col, row)
	case "forward":
		os.Stdout.Write(effects.Forward)
	case "repaint":
		os.Stdout.Write(s.Repaint())
	case "undo":
		os.Stdout.Write(s.Undo())
	default:
		log.Fatalf("cannot show %q", *show)
	}
}
