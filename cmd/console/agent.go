package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"termlings/cmd/console/internal/headless"
	"termlings/cmd/console/internal/talk"
	"termlings/lib/model/sessionlog"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/text"
)

func (in input) talkOptions() (options talk.Options, err error) {
	options = talk.Options{Start: in.startAgent, Foreign: in.ACP != "", Session: in.Session, SessionFile: in.SessionFile, Teammate: in.Teammate}
	options.Continue = in.Continue
	options.First = in.Request
	if in.ApproveAll && !options.Foreign {
		return options, diag.Hint(errors.New("--approve-all is for an agent given with --acp"), "for our own, use -permission-mode full_control")
	}
	if in.Continue && (in.Session != "" || in.SessionFile != "") {
		return options, diag.Hint(errors.New("--continue picks the session itself"), "leave out either it, or the flag that names one")
	}
	if in.Request != "" && in.Input != nil {
		return options, diag.Hint(errors.New("there is a request both in -input and after the flags"), "put the whole request in quotes")
	}
	if options.Dir, err = os.Getwd(); err != nil {
		return options, err
	}
	if in.SystemPromptFile != "" {
		content, err := disk.Settings.ReadText(in.SystemPromptFile)
		if err != nil {
			return options, fmt.Errorf("-system-prompt-file: %w", err)
		}
		options.Instructions = strings.TrimSpace(content)
	}
	if options.Foreign {
		own := in.Flags
		options.Instructions = strings.TrimSpace(options.Instructions + "\n\n" + own.SystemPrompt)
		own.SystemPrompt = ""
		if args := own.Args(); len(args) > 0 {
			flag, _, _ := strings.Cut(args[0], "=")
			return options, diag.Hint(fmt.Errorf("%s is for our own agent", flag), "put the other agent's flags in its --acp command")
		}
	}
	if in.Teammate && !options.Foreign {
		in.bringSession(options.Dir)
	}
	_, err = in.agentCommand()
	return options, err
}

// bringSession lets a teammate's session follow it into a checkout, or out of one.
// This runs in its sandbox, since it can write those files.
func (in input) bringSession(dir string) {
	named, _ := disk.Settings.ReadText(in.SessionFile)
	if id := strings.TrimSpace(named); id != "" {
		sessionlog.StoreAt(in.StoreDir).Bring(dir, id) // loading it reports what is wrong
	}
}

// runHeadless gives another agent the instructions in front of the request.
func (in input) runHeadless(c *cli.Call, options talk.Options) error {
	if in.SessionFile != "" || options.Foreign && (in.Session != "" || in.Continue) {
		return diag.Hint(errors.New("a single turn continues only a session of our own agent, by -session"), "pipe the request into 'termlings console -ui line'")
	}
	if in.Request != "" {
		in.Input = &in.Request
	}
	if options.Instructions != "" && !options.Foreign {
		in.SystemPrompt = strings.TrimSpace(in.SystemPrompt + "\n\n" + options.Instructions)
	} else if request := options.Instructions; request != "" {
		if in.Input != nil {
			request += "\n\n" + *in.Input
		}
		in.Input = &request
	}
	return headless.Run(c, headless.Job{
		Input: in.Input, Format: in.Format, Session: in.Session, Continue: in.Continue, SchemaFile: in.OutputSchema, Verbose: in.Verbose, Start: in.startAgent,
	})
}

func (in input) startAgent(ctx context.Context, dir string, handlers acp.Handlers) (*acp.Client, error) {
	argv, err := in.agentCommand()
	if err != nil {
		return nil, err
	}
	if in.ApproveAll {
		handlers.Permission = func(_ context.Context, request acp.PermissionRequest) acp.PermissionResponse {
			return request.Answer(acp.AllowOnce)
		}
	}
	return acp.Start(ctx, argv, dir, handlers)
}

func (in input) agentCommand() ([]string, error) {
	if in.ACP == "" {
		program, err := libexec.Path("acp")
		return append([]string{program}, in.Flags.Args()...), err
	}
	argv, err := text.Fields(in.ACP)
	if err != nil || len(argv) == 0 {
		return nil, diag.Hint(fmt.Errorf("--acp %q is not a command", in.ACP), "give a program and its arguments, quoted as for a shell")
	}
	return argv, nil
}
