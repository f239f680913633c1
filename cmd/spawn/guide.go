package main

import (
	"errors"

	"termlings/lib/cli"
	"termlings/lib/models"
	"termlings/lib/ready"
	"termlings/lib/workspace"
)

// guide connects a model if the team needs one, and asks before it starts
// agents that would each stop at a sign-in.
func guide(ws workspace.Dir) error {
	for _, lack := range ready.Team(ws) {
		switch {
		case errors.Is(lack, models.ErrNoModel):
			if err := cli.RunTool("console", "--connect"); err != nil {
				return err
			}
		case errors.Is(lack, ready.ErrNotSetUp):
			if anyway, err := cli.Confirm(lack.Error()+". Start the team anyway?", false); err != nil {
				return err
			} else if !anyway {
				return lack
			}
		}
	}
	return nil
}
