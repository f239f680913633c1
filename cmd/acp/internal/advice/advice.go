// Package advice holds what the runtime adds to a tool's result to steer the
// model. People are shown the result without it.
package advice

import "strings"

// Each of these ends a result, or the remark in brackets that ends one.
const (
	Escalate    = "; if the sandbox is the cause and there is no way inside it, repeat the call with require_escalated"
	PrivateTemp = "; the sandbox has a /tmp of its own, so for a file in the user's use the read tool, or require_escalated"
	AskAccess   = "; if your sandbox is the cause, ask for the path with: termlings request access read|write PATH 'why'"
	Wait        = "; if you need its outcome, wait for it with the task tool"
	Continue    = "; delegate with this id continues the child"
	FollowUp    = "; delegate with this id gives the child a follow-up"
	ListTasks   = "; the task tool lists them"
	Accept      = ". Do not try to get the same effect another way; go on without it, or ask what they would like"
	LeaveToUser = ". If it is really needed, ask the user to run it"
	Plan        = ". Finish looking, then propose your plan"
	Revise      = ". You are still in plan mode: revise it, ask what should change, or if nobody can approve give it as your answer"
	Go          = ". Carry it out now"
	Again       = "; run the command again if it needs that"
	ReadFirst   = ": read it first"
	ReadAgain   = ": read it again, and keep the changes that are not yours"
	ReadRest    = ": read the rest before you replace it, or change a part with edit"
)

// Each of these tells the model of something that the user did.
const (
	Rejected         = "the user rejected this"
	CancelledTurn    = "the user cancelled the turn"
	CancelledCommand = "the user cancelled the command"
	Stopped          = "the user stopped it"
	Allowed          = "the user has now allowed"
)

// ForUser returns a result as the user is shown it: without advice, and speaking
// to them rather than of them. A command's output is left as it is, so only words
// that start the result or are in a line in brackets are changed.
func ForUser(result string) string {
	lines := strings.Split(Strip(result), "\n")
	for _, words := range []string{Rejected, CancelledTurn, CancelledCommand, Stopped, Allowed} {
		addressed := strings.NewReplacer("the user has", "you have", "the user", "you").Replace(words)
		for i, line := range lines {
			remark := strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]")
			if remark || len(lines) == 1 && strings.HasPrefix(line, words) {
				lines[i] = strings.Replace(line, words, addressed, 1)
			}
		}
	}
	return strings.Join(lines, "\n")
}

// Strip returns a result without its advice. Since only these very words go, a
// command cannot hide its output by imitating them.
func Strip(result string) string {
	for _, words := range []string{
		Escalate, PrivateTemp, AskAccess, Wait, Continue, FollowUp, ListTasks, Accept, LeaveToUser, Plan, Revise, Go, Again, ReadFirst, ReadAgain, ReadRest,
	} {
		if rest, ok := strings.CutSuffix(result, words+"]"); ok {
			return rest + "]"
		}
		if rest, ok := strings.CutSuffix(result, words); ok {
			return rest
		}
	}
	return result
}
