package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode"

	"termlings/cmd/browser/internal/page"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/text"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
)

const (
	filterTime   = 5 * time.Second
	filterOutput = 4 << 20
)

// limitsScript runs jq with 512 MiB, no variables, and nowhere to find a module. Its
// limit of processor time holds even if this process is killed.
const limitsScript = `ulimit -c 0; ulimit -t 10; ulimit -v 524288 2>/dev/null; cd / && exec /usr/bin/env -i HOME=/dev/null "$0" -L /dev/null -c "$1"`

// checkFilter gives a clear refusal of what [jqCommand] would only make fail or
// come out empty.
func checkFilter(filter string) error {
	if strings.TrimSpace(filter) == "" {
		return errors.New(`"jq" is missing or empty`)
	} else if err := text.Limit("the filter", filter, 16<<10); err != nil {
		return err
	}
	var code strings.Builder
	for i, quoted := 0, false; i < len(filter); i++ {
		switch b := filter[i]; {
		case quoted && b == '\\':
			i++
		case b == '"':
			quoted = !quoted
			code.WriteByte(' ')
		case b == '.':
			code.WriteString(" .")
		case !quoted:
			code.WriteByte(b)
		}
	}
	// With its dot or colon, a field's name is another word.
	for _, word := range strings.FieldsFunc(code.String(), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_$.:", r)
	}) {
		if slices.Contains([]string{"env", "$ENV", "import", "include", "modulemeta"}, word) {
			return fmt.Errorf("%s is not allowed: a filter may read only the snapshot", word)
		}
	}
	return nil
}

// jqCommand returns the words that run a filter. As the filter does not start the
// program, it can be no option, and jq takes no import or include in it.
func jqCommand(filter string) ([]string, error) {
	jq, err := exec.LookPath("jq")
	if err != nil {
		return nil, errors.New("jq is not installed")
	}
	return []string{"/bin/sh", "-c", limitsScript, jq, ". | (" + filter + "\n)"}, nil
}

// runFilter runs a sandboxed agent's filter in such a sandbox too, in case of a
// flaw in jq.
func (c *call) runFilter(filter, input string) (json.RawMessage, error) {
	if err := checkFilter(filter); err != nil {
		return nil, err
	}
	argv, err := jqCommand(filter)
	if origin := gate.Served(); err == nil && origin != nil && origin.Tree != "" {
		options, optionsErr := confine.Options(c.WS, c.Caller.Member, origin.Tree)
		tool, toolErr := libexec.Path("sandbox-exec")
		options.ReadOnly, options.NoNetwork = true, true
		argv = slices.Concat([]string{tool}, options.Args(), []string{"--"}, argv)
		err = errors.Join(optionsErr, toolErr)
	}
	if err != nil {
		return nil, err
	}
	return runBounded(argv, input, filterTime)
}

// runBounded returns the one value that a command prints, or an array of any
// other number.
func runBounded(argv []string, input string, patience time.Duration) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeoutCause(context.Background(), patience, fmt.Errorf("it ran for more than %s", patience))
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdin = strings.NewReader(input)
	cmd.WaitDelay = 3 * time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	output, complaints, err := disk.Limit(filterOutput).Run(cmd)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil && len(complaints) == 0 {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%s (%w)", page.Shorten(text.Line(string(complaints)), 300), err)
	}
	values := bytes.Split(bytes.TrimSpace(output), []byte("\n"))
	result := slices.Concat([]byte("["), bytes.Join(values, []byte(",")), []byte("]"))
	if len(values) == 1 && len(values[0]) > 0 {
		result = values[0]
	}
	var checked json.RawMessage
	if err := jsonx.Unmarshal(result, &checked); err != nil {
		return nil, fmt.Errorf("its output cannot be read: %w", err)
	}
	return checked, nil
}
