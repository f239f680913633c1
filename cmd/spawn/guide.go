package main

import (
	"errors"

	"termlings/lib/model/modelconfig"
	"termlings/lib/sys/cli"
	"termlings/lib/team/checkout"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/workspace"
)

// guide offers a repository, connects a model if the team needs one, and asks
// before it starts agents that would each stop at a sign-in.
func guide(ws workspace.Dir) error {
	declined, err := checkout.OfferRepository(ws)
	if err == nil && declined {
		err = checkout.Decline(ws)
	}
	if err != nil {
		return err
	}
	for _, lack := range spawnfile.CheckRuntimes(ws) {
		switch {
		case errors.Is(lack, modelconfig.ErrNoModel):
			if err := cli.RunTool("console", "--connect"); err != nil {
				return err
			}
		case errors.Is(lack, runtimes.ErrNotSetUp):
			if anyway, err := cli.Confirm(lack.Error()+". Start the team anyway?", false); err != nil {
				return err
			} else if !anyway {
				return lack
			}
		}
	}
	return nil
}
