package overview

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"termlings/lib/team/checkout"
	"termlings/lib/team/workspace"
)

// branches is the part of a view that takes git to read.
type branches struct {
	byAgent map[string]*Branch
	err     error
}

type branchSource struct {
	ws workspace.Dir
	// refPaths are known only once the repository has been opened.
	refPaths []string
	// counted spares git the branches that have not moved.
	counted map[comparison]Branch
}

type comparison struct {
	tip, upstream, lastLanded string
	target                    checkout.Target
}

func (s *branchSource) paths() []string { return append(checkout.StatePaths(s.ws), s.refPaths...) }

func (s *branchSource) read() (mirrored branches, never time.Time) {
	mirrored.byAgent, mirrored.err = s.compare()
	if errors.Is(mirrored.err, checkout.ErrNoRepository) {
		mirrored.err = nil
	}
	return mirrored, never
}

func (s *branchSource) compare() (map[string]*Branch, error) {
	project, err := checkout.Open(s.ws)
	if err != nil {
		return nil, err
	}
	target, err := project.Target()
	s.refPaths = project.MirrorPaths(target)
	if err != nil {
		return nil, err
	}
	all, err := project.All()
	if err != nil {
		return nil, err
	}
	tips, err := project.Mirrors(all)
	if err != nil {
		return nil, err
	}
	lastLanded, err := project.LastLanded()
	if err != nil {
		return nil, err
	}
	byAgent := map[string]*Branch{}
	counted := map[comparison]Branch{}
	for _, own := range all {
		c := comparison{tips[own.Agent], own.Upstream, lastLanded, target}
		branch, known := counted[c]
		if !known {
			branch, known = s.counted[c]
		}
		if !known {
			var countErr error
			branch, countErr = count(own, c)
			if countErr != nil {
				err = fmt.Errorf("cannot compare the branch of %s: %w", own.Agent, countErr)
				continue
			}
		}
		counted[c] = branch
		branch.Name = own.Branch
		byAgent[own.Agent] = &branch
	}
	s.counted = counted
	return byAgent, err
}

func count(own *checkout.Checkout, c comparison) (Branch, error) {
	branch := Branch{Target: c.target.Branch}
	if c.tip == "" || c.tip == c.target.Commit {
		return branch, nil
	}
	unlanded, err := own.Unlanded(c.tip, c.target)
	if err != nil {
		return branch, err
	}
	branch.Ahead = len(unlanded)
	behind, err := own.Project.Repo.Run("rev-list", "--count", c.tip+".."+c.target.Commit)
	if err != nil {
		return branch, err
	}
	branch.Behind, err = strconv.Atoi(behind)
	return branch, err
}
