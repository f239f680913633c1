// Image has Gemini make images.
package main

import (
	"termlings/lib/app/media"
	"termlings/lib/team/gate"
)

func main() { gate.Main(media.ImageTool()) }
