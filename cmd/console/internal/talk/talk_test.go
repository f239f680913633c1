package talk

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"

	"termlings/lib/proto/acp"
)

// A quittingLoop runs each change at once, and passes on why it was told to quit.
type quittingLoop chan error

func (quittingLoop) Post(change func()) { change() }
func (quittingLoop) Go(work func())     { go work() }
func (l quittingLoop) Quit(err error)   { l <- err }

func TestTeammateGivesUpOnAnAgentThatNeverStarts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hang := func(ctx context.Context, _ string, _ acp.Handlers) (*acp.Client, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}
		loop := make(quittingLoop)
		New(loop, Options{Teammate: true, Foreign: true, Start: hang}).Begin()
		if err := <-loop; err == nil || !strings.Contains(err.Error(), "no session in 3m") {
			t.Errorf("got %v", err)
		}
	})
}
