// Video has Gemini make videos.
package main

import (
	"termlings/lib/app/media"
	"termlings/lib/team/gate"
)

func main() { gate.Main(media.VideoTool()) }
