package server

import (
	"context"
	"errors"
	"fmt"
	"time"

	"termlings/cmd/acp/internal/tools"
	"termlings/lib/proto/acp"
)

// editor returns what the client offers to do for the tools.
func (s *session) editor() (client tools.Client) {
	if s.client.Files.Read {
		client.ReadFile = s.readFile
	}
	if s.client.Files.Write {
		client.WriteFile = s.writeFile
	}
	if s.client.Terminal {
		client.Terminal = s.runInTerminal
	}
	return client
}

func (s *session) readFile(ctx context.Context, path string) (string, error) {
	var file acp.FileResponse
	if err := s.conn.Call(ctx, acp.MethodReadFile, acp.FileRequest{SessionID: s.id, Path: path}, &file); err != nil {
		return "", err
	}
	if file.Content == nil {
		return "", errors.New("the client sent no content")
	}
	return *file.Content, nil
}

func (s *session) writeFile(ctx context.Context, path, content string) error {
	if err := s.conn.Call(ctx, acp.MethodWriteFile, acp.FileRequest{SessionID: s.id, Path: path, Content: &content}, nil); err != nil {
		return fmt.Errorf("the editor did not write %s: %w", path, err)
	}
	return nil
}

func (s *session) runInTerminal(ctx context.Context, argv []string, dir string, report func(tools.Progress)) (string, int, error) {
	const outputLimit, patience = 8 << 20, 5 * time.Second
	var terminal acp.TerminalRef
	request := acp.TerminalRequest{SessionID: s.id, Command: argv[0], Args: argv[1:], Dir: dir, OutputLimit: outputLimit}
	if err := s.conn.Call(ctx, acp.MethodTerminalCreate, request, &terminal); err != nil {
		return "", 0, err
	}
	terminal.SessionID = s.id
	report(tools.Progress{Terminal: terminal.TerminalID, Printed: func() string {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		var printed acp.TerminalOutput
		s.conn.Call(ctx, acp.MethodTerminalOutput, terminal, &printed) // without it, there is no news
		return printed.Output
	}})
	var exit acp.TerminalExit
	err := s.conn.Call(ctx, acp.MethodTerminalWait, terminal, &exit)

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	defer s.conn.Call(ctx, acp.MethodTerminalRelease, terminal, nil)
	if err != nil {
		s.conn.Call(ctx, acp.MethodTerminalKill, terminal, nil)
	}
	var printed acp.TerminalOutput
	if outputErr := s.conn.Call(ctx, acp.MethodTerminalOutput, terminal, &printed); outputErr != nil {
		printed.Output = fmt.Sprintf("[the editor did not give the output: %v]", outputErr)
	} else if printed.Truncated {
		printed.Output = "[the editor kept only the end of the output]\n" + printed.Output
	}
	if err != nil {
		return printed.Output, 0, err
	} else if exit.Code != nil {
		return printed.Output, *exit.Code, nil
	}
	const bySignal = 128
	return printed.Output + "\n[ended by the signal " + exit.Signal + "]", bySignal, nil
}
