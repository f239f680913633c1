package store

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/workspace"
)

// The states of an invite, in order.
const (
	Pending  = "pending"
	Accepted = "accepted"
	Left     = "left"
)

// An Invite lets an agent into somebody else's tab.
type Invite struct {
	ID         string `json:"id"`
	Version    int    `json:"version"`
	TabID      string `json:"tabId"`
	TabURL     string `json:"tabUrl,omitempty"`
	TabTitle   string `json:"tabTitle,omitempty"`
	Target     string `json:"target"`
	TargetSlug string `json:"targetAgentSlug"`
	TargetName string `json:"targetAgentName"`
	TargetDNA  string `json:"targetAgentDna"`
	Note       string `json:"note,omitempty"`
	Status     string `json:"status"`
	CreatedAt  int64  `json:"createdAt" jsonx:"truncate"`
	UpdatedAt  int64  `json:"updatedAt" jsonx:"truncate"`
	AcceptedAt int64  `json:"acceptedAt,omitempty" jsonx:"truncate"`
	LeftAt     int64  `json:"leftAt,omitempty" jsonx:"truncate"`

	OwnerSession string       `json:"ownerSessionId,omitempty"`
	OwnerSlug    string       `json:"ownerAgentSlug,omitempty"`
	OwnerName    string       `json:"ownerAgentName,omitempty"`
	OwnerDNA     string       `json:"ownerAgentDna,omitempty"`
	GuestSession string       `json:"acceptedBySessionId,omitempty"`
	GuestSlug    string       `json:"acceptedByAgentSlug,omitempty"`
	GuestName    string       `json:"acceptedByAgentName,omitempty"`
	GuestDNA     string       `json:"acceptedByAgentDna,omitempty"`
	Unknown      jsonx.Object `json:",unknown"`
}

// From returns the address of whoever sent the invite.
func (i Invite) From() string { return Actor{AgentSlug: i.OwnerSlug}.Address() }

func invitePath(ws workspace.Dir, id string) (string, error) {
	return disk.Child(Path(ws, "invites"), id, ".json")
}

// Invites returns every invite, the one changed last first.
func Invites(ws workspace.Dir) ([]Invite, error) {
	invites, err := readAll[Invite](Path(ws, "invites"))
	slices.SortStableFunc(invites, func(a, b Invite) int { return cmp.Compare(b.UpdatedAt, a.UpdatedAt) })
	return invites, err
}

// Joined returns the invites that an agent has accepted, the latest first.
func Joined(ws workspace.Dir, guest Actor) ([]Invite, error) {
	invites, err := Invites(ws)
	return slices.DeleteFunc(invites, func(i Invite) bool {
		return i.Status != Accepted || !guest.IsAgent() || i.TargetSlug != guest.AgentSlug
	}), err
}

// AddInvite stores a new invite from owner, and completes it.
func AddInvite(ws workspace.Dir, owner Actor, i *Invite) error {
	i.ID = "brinv_" + ids.Hex(12)
	i.Version = 1
	i.Status = Pending
	i.Target = "agent:" + i.TargetSlug
	i.OwnerSession = owner.SessionID
	i.OwnerSlug = owner.AgentSlug
	i.OwnerName = owner.AgentName
	i.OwnerDNA = owner.AgentDNA
	i.CreatedAt = time.Now().UnixMilli()
	i.UpdatedAt = i.CreatedAt
	path, err := invitePath(ws, i.ID)
	if err != nil {
		return err
	}
	return disk.WriteJSON(path, i, disk.Durable)
}

// Accept marks an invite as taken up by guest.
func Accept(ws workspace.Dir, id string, guest Actor) (Invite, error) {
	return changeInvite(ws, id, func(i *Invite) {
		i.Status, i.AcceptedAt = Accepted, i.UpdatedAt
		i.GuestSession = guest.SessionID
		i.GuestSlug = guest.AgentSlug
		i.GuestName = guest.AgentName
		i.GuestDNA = guest.AgentDNA
	})
}

// Leave ends an invite.
func Leave(ws workspace.Dir, id string) (Invite, error) {
	return changeInvite(ws, id, func(i *Invite) { i.Status, i.LeftAt = Left, i.UpdatedAt })
}

func changeInvite(ws workspace.Dir, id string, change func(*Invite)) (changed Invite, err error) {
	path, err := invitePath(ws, id)
	if err != nil {
		return changed, err
	}
	err = disk.UpdateJSON(path, disk.Durable, func(i *Invite, found bool) error {
		if !found || i.Status == Left {
			return fmt.Errorf("the invite %s has ended", id)
		}
		i.UpdatedAt = time.Now().UnixMilli()
		change(i)
		changed = *i
		return nil
	})
	return changed, err
}
