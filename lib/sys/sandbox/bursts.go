package sandbox

import (
	"os"
	"slices"
	"time"
)

// A burst is a time in which a sandbox was making hidden calls.
type burst struct {
	Began, Ended time.Time
	// Moved means that one of its calls gave a file another name.
	Moved bool
}

// unsearched are the bursts since the trees were last searched for new files.
type unsearched struct {
	Bursts     []burst
	SearchedAt time.Time
	// HasPackages is set once a search has been through them. The first leaves them out.
	HasPackages bool
	// earlier are the files that the user has changed or moved since.
	earlier []file
}

// goingOnSince adds a burst whose calls are still to come, in place of those that it covers.
func (u unsearched) goingOnSince(began time.Time) unsearched {
	u.Bursts = slices.DeleteFunc(slices.Clone(u.Bursts), func(b burst) bool { return !b.Began.Before(began) })
	u.Bursts = append(u.Bursts, burst{Began: began, Moved: true})
	return u
}

// mayHaveBrought judges a file that was not in its place at the last search.
func (u unsearched) mayHaveBrought(p *Policy, path string, is file) bool {
	if len(u.Bursts) == 0 {
		return false
	}
	if !u.HasPackages && !p.wouldGuard(path) {
		return !changeTime(is.info).Before(u.Bursts[0].Began)
	}
	born, _ := birthOf(path)
	if u.during(born) || u.during(changeTime(is.info)) {
		return true
	}
	wasTheUsers := func(other file) bool {
		return os.SameFile(other.info, is.info) && other.info.Name() == is.info.Name() && other.equal(is)
	}
	first := slices.IndexFunc(u.Bursts, func(b burst) bool { return b.Moved })
	if first < 0 || born.After(u.SearchedAt) || slices.ContainsFunc(u.earlier, wasTheUsers) {
		return false
	}
	// One of these may have been renamed. Calls that we do not see, such as mkdir, can have
	// made its time later since.
	return slices.ContainsFunc(append(between(p.treeOf(path), path), path), func(step string) bool {
		info, err := os.Lstat(step)
		return err == nil && !changeTime(info).Before(u.Bursts[first].Began)
	})
}

// during takes a burst that has not ended to last for ever.
func (u unsearched) during(t time.Time) bool {
	return slices.ContainsFunc(u.Bursts, func(b burst) bool { return !t.Before(b.Began) && (b.Ended.IsZero() || t.Before(b.Ended)) })
}
