package runtimes

import (
	"fmt"

	"termlings/lib/model/conversation"
	"termlings/lib/model/prices"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/jsonx"
)

func builtinTranscripts() transcriptFormat {
	return transcriptFormat{find: findSession, decode: builtinDecoder}
}

func findSession(run Run) (file, path string) {
	if !isPlainFile(run.Conversation) {
		return "", ""
	}
	session, err := sessionIn(run.Conversation, sessionStore(run.Args, run.Home, run.Dir))
	if err != nil {
		return "", ""
	}
	return run.Conversation, session.Path("log.jsonl")
}

func builtinDecoder() func([]byte) entry {
	return func(raw []byte) entry {
		var event sessionlog.Event
		jsonx.Unmarshal(raw, &event)
		e := entry{at: event.At()}
		switch {
		case event.Error != "":
			e.failure = &Failure{Message: event.Error}
		case event.Kind != sessionlog.KindMessage || event.Message == nil:
		case event.Message.Role == conversation.RoleAssistant:
			e.said = event.Message.Text()
		default:
			e.given = event.Message.Text() + " "
		}
		if used := event.Usage; used != nil {
			e.request = &Request{ID: fmt.Sprint(event.Time, used.Input, used.Output), At: e.at, Tokens: prices.TokensOf(*used)}
		}
		return e
	}
}
