package lsp

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"termlings/lib/proto/jsonrpc"
)

// maxHeaders bounds what comes before a message.
const maxHeaders = 1 << 20

// frames is the transport in which headers give each message's length.
type frames struct {
	in  *bufio.Reader
	out io.Writer
}

// Read takes any other line before a message for a header, and so skips a banner.
func (f frames) Read() ([]byte, error) {
	length, passed := -1, 0
	for {
		line, err := f.in.ReadSlice('\n')
		if err != nil && err != bufio.ErrBufferFull {
			return nil, err
		}
		passed += len(line)
		if passed > maxHeaders {
			return nil, fmt.Errorf("what it printed before a message is longer than the limit of %d MiB", maxHeaders>>20)
		}
		header := strings.ToLower(strings.TrimSpace(string(line)))
		if _, value, found := strings.Cut(header, "content-length:"); found {
			if length, err = strconv.Atoi(strings.TrimSpace(value)); err != nil || length < 0 {
				return nil, errors.New("a message has no valid length")
			}
		} else if header == "" && length >= 0 {
			break
		}
	}
	if length > jsonrpc.MaxMessage { // final, or its call would wait on
		return nil, errors.New(jsonrpc.ErrTooLong.Error())
	}
	message := make([]byte, length)
	if _, err := io.ReadFull(f.in, message); err != nil {
		return nil, io.EOF
	}
	return message, nil
}

func (f frames) Write(message []byte) error {
	_, err := fmt.Fprintf(f.out, "Content-Length: %d\r\n\r\n%s", len(message), message)
	return err
}
