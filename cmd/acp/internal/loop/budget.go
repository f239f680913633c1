package loop

import (
	"sync"

	"termlings/cmd/acp/internal/model"
	"termlings/lib/model/conversation"
)

// A Budget ends a turn, and the children that share it, before the request that
// would follow once it is spent. Zero is no limit.
type Budget struct {
	Steps  int // requests to the model, other than for summaries
	Tokens int // the input and output of all requests

	mu              sync.Mutex
	begun, answered int // steps
	spent           int
	usage           conversation.Usage
}

// takeStep returns [Finished] if one more request may be made.
func (b *Budget) takeStep() Stop {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.Steps > 0 && b.begun >= b.Steps:
		return OutOfSteps
	case b.Tokens > 0 && b.spent >= b.Tokens:
		return OutOfTokens
	}
	b.begun++
	return Finished
}

func (b *Budget) charge(request model.Request, reply model.Reply, steps int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	used := reply.Usage
	b.answered = b.answered + steps
	b.usage = sum(b.usage, used)
	if used.Input == 0 { // a budget holds for a server that reports nothing, too
		used.Input = conversation.Tokens(conversation.UserText(request.System)) + conversation.Tokens(request.Messages...)
		used.Output = conversation.Tokens(reply.Message)
	}
	b.spent += used.Input + used.Output
}

func (b *Budget) used() (steps int, usage conversation.Usage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.answered, b.usage
}

func sum(a, b conversation.Usage) conversation.Usage {
	return conversation.Usage{
		Input: a.Input + b.Input, Output: a.Output + b.Output, Cached: a.Cached + b.Cached, Reasoning: a.Reasoning + b.Reasoning,
		CacheWrite: a.CacheWrite + b.CacheWrite, Cost: a.Cost.Plus(b.Cost),
	}
}
