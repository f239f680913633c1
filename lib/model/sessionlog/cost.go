package sessionlog

import (
	"termlings/lib/model/conversation"
	"termlings/lib/sys/disk"
)

// costFile holds a running total, so that a list of sessions need not read their logs.
const costFile = "cost.json"

// Cost returns what the session's requests have come to, with those of its children.
// If none has been counted, or the file is damaged, that is not known.
func (s Session) Cost() (cost conversation.Cost, counted bool) {
	counted, err := disk.Settings.ReadJSON(s.Path(costFile), &cost)
	if err != nil || !counted {
		return conversation.Cost{Unpriced: true}, err != nil
	}
	return cost, true
}

// SetCost is for the session's writer.
func (s Session) SetCost(cost conversation.Cost) error {
	return disk.WriteJSON(s.Path(costFile), cost, disk.Disposable)
}
