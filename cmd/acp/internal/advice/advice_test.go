package advice

import "testing"

func TestForUser(t *testing.T) {
	for result, want := range map[string]string{
		Rejected + ", so it was not done" + Accept:   "you rejected this, so it was not done",
		"half\n[" + CancelledCommand + "]":           "half\n[you cancelled the command]",
		"403\n[" + Allowed + " a.test" + Again + "]": "403\n[you have now allowed a.test]",
		"log.txt: " + Stopped:                        "log.txt: the user stopped it",
		Rejected + "\nsays the file":                 "the user rejected this\nsays the file",
	} {
		if got := ForUser(result); got != want {
			t.Errorf("%q gave %q, want %q", result, got, want)
		}
	}
}
