package pty

import (
	"bytes"
	"fmt"
	"os"
	"unicode/utf8"

	"golang.org/x/sys/unix"
)

// WriteLines types text so that a program reading lines gets long ones intact.
// In canonical mode the kernel drops what does not fit its line buffer, so a
// long line goes in pieces, each pushed out by the end-of-file character.
//
// Control characters keep their meaning, so remove them first. Somebody must
// read the master meanwhile. The master's write deadline applies.
func WriteLines(master *os.File, text []byte) error {
	for len(text) > 0 {
		// The program may change the mode between pieces.
		settings, err := settingsOf(master)
		if err != nil {
			return err
		}
		size, midLine := nextPiece(text)
		piece := text[:size:size]
		if midLine && settings.Lflag&unix.ICANON != 0 {
			if settings.Cc[unix.VEOF] == disabledCharacter {
				return fmt.Errorf("a line of over %d bytes cannot be typed: the terminal has no end-of-file character", maxPiece)
			}
			piece = append(piece, settings.Cc[unix.VEOF])
		}
		if _, err := master.Write(piece); err != nil {
			return err
		}
		text = text[size:]
	}
	return nil
}

// Push makes room in the line buffer after a piece of text that stops inside a line, for a
// caller that gets its text in pieces.
func Push(master *os.File) {
	settings, err := settingsOf(master)
	if err == nil && settings.Lflag&unix.ICANON != 0 && settings.Cc[unix.VEOF] != disabledCharacter {
		master.Write([]byte{settings.Cc[unix.VEOF]})
	}
}

// nextPiece returns how much of text fits the line buffer, and whether that
// stops inside a line. Such a piece never ends at the start of a line, where
// the end-of-file character would end the program's input.
func nextPiece(text []byte) (size int, midLine bool) {
	if len(text) <= maxPiece {
		return len(text), false
	}
	if end := bytes.LastIndexAny(text[:maxPiece], "\r\n"); end >= 0 {
		return end + 1, false
	}
	size = maxPiece
	for size > maxPiece-utf8.UTFMax && !utf8.RuneStart(text[size]) {
		size--
	}
	return size, true
}
