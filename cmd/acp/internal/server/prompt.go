package server

import (
	"cmp"
	"context"
	"errors"

	"termlings/cmd/acp/internal/loop"
	"termlings/lib/model/modelconfig"
	"termlings/lib/proto/acp"
	"termlings/lib/proto/jsonrpc"
)

func (s *server) cancel(_ context.Context, _ *jsonrpc.Request, params acp.SessionRef) (any, error) {
	open, err := s.session(params.SessionID)
	if err == nil {
		open.line.cancel()
	}
	return acp.Empty{}, err
}

func (s *server) prompt(ctx context.Context, r *jsonrpc.Request, params acp.PromptRequest) (any, error) {
	open, err := s.session(params.SessionID)
	if err != nil {
		return nil, err
	}
	request, err := messageOf(params.Prompt)
	if err != nil {
		return nil, err
	} else if len(request.Parts) == 0 {
		return nil, badParams("the prompt is empty")
	}
	command, argument, isCommand := open.commandIn(request)
	place := &place{atOnce: command.atOnce, isText: !isCommand, request: loop.Request{Message: request, Typed: typedOf(params.Prompt)}}
	if place.isText && open.line.busy() {
		if place.request, err = open.agent.Queue(place.request); err != nil {
			return nil, err
		}
	}
	ctx, ahead := open.line.join(ctx, place)
	r.After(func() { open.line.leave(place) })
	r.Detach()
	if ahead == nil {
		open.sendCommands() // again, since an editor may have dropped the first list
	} else {
		<-ahead
	}
	if command.risky != nil && command.risky(argument) && !params.Meta.Typed {
		command.run = confirmed(command)
	}
	if command.expand != nil {
		place.request.Typed = cmp.Or(place.request.Typed, request.Parts[0].Text)
		place.request.Message, err = command.expand(ctx, open, argument)
		if ctx.Err() != nil {
			return acp.PromptResponse{StopReason: acp.StopCancelled}, nil
		} else if err != nil {
			return nil, err
		}
		// Images that came with the command go with its text.
		place.request.Message.Parts = append(place.request.Message.Parts, request.Parts[1:]...)
	}
	var response acp.PromptResponse
	switch {
	case command.run != nil:
		response, err = command.answer(ctx, open, argument)
	case place.joined != nil: // the usage is in the first prompt's answer
		response = responseTo(loop.Outcome{Stop: place.joined.outcome.Stop})
		err = place.joined.err
	case params.Meta.Steer && ctx.Err() != nil:
		response = acp.PromptResponse{StopReason: acp.StopCancelled, Meta: acp.Meta{Withdrawn: true}}
		err = open.agent.Withdraw(place.request)
	default:
		place.outcome, place.err = open.agent.Prompt(ctx, place.request, inbox{&open.line, place})
		response = responseTo(place.outcome)
		err = place.err
	}
	if errors.Is(err, modelconfig.ErrNoModel) {
		return nil, jsonrpc.WithCode(acp.CodeNoModel, err)
	}
	return response, err
}

func responseTo(outcome loop.Outcome) acp.PromptResponse {
	response := acp.PromptResponse{StopReason: [...]string{
		loop.Finished: acp.StopEndTurn, loop.Cancelled: acp.StopCancelled, loop.OutOfSteps: acp.StopMaxRequests,
		loop.OutOfTokens: acp.StopMaxTokens, loop.Refused: acp.StopRefusal,
	}[outcome.Stop]}
	if outcome.Steps > 0 {
		used := outcome.Usage
		response.Meta.Usage = &acp.TurnUsage{
			Requests: outcome.Steps, Input: used.Input, Output: used.Output, Cached: used.Cached, Reasoning: used.Reasoning, LastInput: outcome.LastInput,
			CacheWrite: used.CacheWrite, Cost: used.Cost.Known(),
		}
	}
	return response
}
