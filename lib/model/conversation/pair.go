package conversation

// Interrupted returns the result of a call whose real one was never recorded.
func Interrupted(call ToolCall) ToolResult {
	return ToolResult{CallID: call.ID, Name: call.Name, IsError: true,
		Text: "The session was interrupted before this call finished. It may have run in part or not at all: check its effects before you repeat it."}
}

// Paired returns the conversation as providers demand it: each message with
// calls is followed by one message that holds a result for each, in their
// order. Missing results are [Interrupted], and those of no call are left out.
func Paired(messages []Message) []Message {
	paired := make([]Message, 0, len(messages))
	for i, m := range messages {
		if m.Role == RoleTool || len(m.Parts) == 0 {
			continue
		}
		paired = append(paired, m)
		calls := m.Calls()
		if len(calls) == 0 {
			continue
		}
		results, answer := resultsBeforeReply(messages[i+1:]), Message{Role: RoleTool}
		for _, call := range calls {
			result := results[call.ID]
			if result == nil {
				missing := Interrupted(call)
				result = &missing
			}
			answer.Parts = append(answer.Parts, Part{Result: result})
		}
		paired = append(paired, answer)
	}
	return paired
}

// Unanswered returns the calls of the last assistant message that have no result.
func Unanswered(messages []Message) (calls []ToolCall) {
	for i := len(messages) - 1; i >= 0; i-- {
		if messages[i].Role != RoleAssistant {
			continue
		}
		results := resultsBeforeReply(messages[i+1:])
		for _, call := range messages[i].Calls() {
			if results[call.ID] == nil {
				calls = append(calls, call)
			}
		}
		break
	}
	return calls
}

func resultsBeforeReply(messages []Message) map[string]*ToolResult {
	results := map[string]*ToolResult{}
	for _, m := range messages {
		if m.Role == RoleAssistant {
			break
		}
		for _, p := range m.Parts {
			if p.Result != nil && results[p.Result.CallID] == nil {
				results[p.Result.CallID] = p.Result
			}
		}
	}
	return results
}

// Tokens estimates the size of messages, for a model that reports none.
func Tokens(messages ...Message) int {
	const bytesPerToken, perImage, perPart = 4, 1500, 4
	tokens := 0
	for _, m := range messages {
		for _, p := range m.Parts {
			size, images := len(p.Text), 0
			switch {
			case p.Image != nil:
				images = 1
			case p.Reasoning != nil:
				size = len(p.Reasoning.Text)
			case p.Call != nil:
				size = len(p.Call.Name) + len(p.Call.Arguments)
			case p.Result != nil:
				size = len(p.Result.Text)
				images = len(p.Result.Images)
			}
			tokens += perPart + size/bytesPerToken + images*perImage
		}
	}
	return tokens
}
