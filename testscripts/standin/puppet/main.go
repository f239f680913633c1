// Puppet stands in for a runtime that reports its state. It turns on bracketed
// paste, appends each submitted prompt to the file PUPPET_LOG, and obeys the
// lines of a prompt that read:
//
//	HOLD FILE   keep working until FILE exists
//	ASK         open a permission dialog, which Enter approves and n declines
//	RUN COMMAND run a shell command
//	CRASH       exit with status 3
//	FAIL TEXT   end the turn with that error
//
// While the file PUPPET_LOG.fault exists, each turn ends with the error in it.
//
// With PUPPET_DEAF set it ignores that many Enters first, and with PUPPET_FLUSH its
// first input. Installed under the name claude or codex it draws their composer, takes
// their submit key, and writes its arguments to PUPPET_LOG.argv.
package main

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/term"
)

type puppet struct {
	keys          *bufio.Reader
	glyph, submit string
	draft         string
}

func main() {
	p := puppet{keys: bufio.NewReader(os.Stdin), glyph: ">", submit: "\r"}
	switch filepath.Base(os.Args[0]) {
	case "claude":
		p.glyph, p.submit = "❯", "\x1b[120;5u\x1b[13u"
	case "codex":
		p.glyph, p.submit = "›", "\t"
	}
	argv, _ := json.Marshal(os.Args[1:])
	record(".argv", string(argv))
	if _, err := term.MakeRaw(0); err != nil {
		log.Fatal(err)
	}
	fmt.Print("\x1b[?2004h")
	p.draw()
	report("idle")
	if os.Getenv("PUPPET_FLUSH") != "" {
		p.keys.Peek(1)
		p.keys.Discard(p.keys.Buffered())
	}
	deaf, _ := strconv.Atoi(os.Getenv("PUPPET_DEAF"))
	for pending := ""; ; {
		pending += p.key()
		switch {
		case pending == "\x1b[200~":
			p.draft += p.paste()
		case (pending == p.submit || pending == "\r") && deaf > 0:
			deaf--
		case pending == p.submit || pending == "\r":
			p.turn()
		case strings.HasPrefix(p.submit, pending) || strings.HasPrefix("\x1b[200~", pending):
			continue
		case pending == "\x15":
			p.draft = ""
		default:
			p.draft += pending
		}
		pending = ""
		p.draw()
	}
}

func (p *puppet) key() string {
	b, err := p.keys.ReadByte()
	if err != nil {
		os.Exit(0)
	}
	return string([]byte{b})
}

func (p *puppet) paste() string {
	for pasted := new(strings.Builder); ; pasted.WriteString(p.key()) {
		if text, done := strings.CutSuffix(pasted.String(), "\x1b[201~"); done {
			return text
		}
	}
}

func (p *puppet) draw() {
	shown := strings.ToValidUTF8(strings.ReplaceAll(p.draft[:min(len(p.draft), 30)], "\n", " "), "")
	fmt.Printf("\x1b[H\x1b[2J────────\r\n\r\n────────\x1b[2;1H%s %s", p.glyph, shown)
}

func (p *puppet) turn() {
	prompt := p.draft
	p.draft = ""
	if prompt == "" {
		return
	}
	record("", prompt)
	p.draw()
	report("working")
	fault, _ := os.ReadFile(logName() + ".fault")
	for line := range strings.Lines(prompt) {
		switch verb, rest, _ := strings.Cut(strings.TrimSpace(line), " "); verb {
		case "HOLD":
			for _, err := os.Stat(rest); err != nil; _, err = os.Stat(rest) {
				time.Sleep(10 * time.Millisecond)
			}
		case "ASK":
			report("blocked:kind=permission:msg=dG91Y2ggeA==")
			key := p.key()
			for key != "\r" && key != "n" {
				key = p.key()
			}
			record(".answers", strconv.Quote(key))
			report("working")
		case "RUN":
			out, _ := exec.Command("sh", "-c", rest).CombinedOutput()
			record(".output", string(out))
		case "CRASH":
			os.Exit(3)
		case "FAIL":
			fault = []byte(rest)
		}
	}
	p.draw()
	if len(fault) > 0 {
		report("error:msg=" + base64.StdEncoding.EncodeToString(fault))
	} else {
		report("done")
	}
}

func report(state string) { fmt.Printf("\x1b]7501;state=%s\x1b\\", state) }

func logName() string {
	return cmp.Or(os.Getenv("PUPPET_LOG"), os.Getenv("TERMLINGS_AGENT_SLUG")+".log")
}

func record(suffix, line string) {
	file, err := os.OpenFile(logName()+suffix, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	fmt.Fprintln(file, line)
}
