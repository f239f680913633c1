package presence

// A Rule names what has decided an agent's state.
type Rule string

const (
	ByReport        Rule = "report"
	ByStart         Rule = "starting"
	ByStartupDialog Rule = "startup-dialog"
	ByNoReport      Rule = "no-report"
	ByMailInHand    Rule = "mail-in-hand"
	ByFailedTurn    Rule = "failed-turn"
	ByLimit         Rule = "limit"
	ByCrash         Rule = "crash"
	ByNoSession     Rule = "no-session"
)

// Meaning says when the rule applies.
func (r Rule) Meaning() string {
	return map[Rule]string{
		ByReport:        "the latest state that the program has sent to its terminal holds; for an ACP agent, the console sends that",
		ByStart:         "the runtime reports its state once it is ready, and has not yet done so",
		ByStartupDialog: "a runtime that has drawn, has reported nothing and then stays silent is showing a dialog",
		ByNoReport:      "the program has never reported a state, and silence is no evidence of one",
		ByMailInHand:    "an agent works until the launcher has settled the mail of its turn",
		ByFailedTurn:    "a turn that has ended in an error counts until a later one ends well",
		ByLimit:         "a budget or a provider's usage limit outranks the program's own report between turns",
		ByCrash:         "its program or launcher has ended unasked, and has not been started again",
		ByNoSession:     "no launcher has written a heartbeat for it lately",
	}[r]
}
