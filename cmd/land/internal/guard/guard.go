// Package guard finds the changes that only the operator may approve: those to
// files that their tools, or CI, run without being asked.
package guard

import (
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"termlings/lib/sys/git"
	"termlings/lib/team/checkout"
	"termlings/lib/team/confine"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/workspace"
)

// patterns name files and directories at any depth, in lower case, with spaces
// between them. They add to [confine.RunUnasked] what a sandbox protects by other
// means, and what runs only once it is pushed. termlings-land(1) lists the kinds.
const patterns = workspace.Name + " " + checkout.IncludeFile + " .git" +
	" .github/workflows .github/actions .forgejo/workflows .gitea/workflows .gitlab-ci.y*ml .gitlab/ci .circleci .buildkite .builds" +
	" .travis.yml .cirrus.* .drone.y*ml .woodpecker* azure-pipelines*.y*ml bitbucket-pipelines.yml appveyor.yml .appveyor.yml jenkinsfile*"

// A name is a path within the repository, split at its slashes and folded.
type name []string

// fold makes equal what some file system takes for the same name.
func fold(file string) (folded name) {
	file = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, file)
	for part := range strings.SplitSeq(file, "/") {
		if part != "." && part != ".." {
			part = strings.TrimRight(part, ". ")
		}
		if part != "" && part != "." {
			folded = append(folded, part)
		}
	}
	return folded
}

func (n name) String() string { return strings.Join(n, "/") }

func (n name) startsWith(prefix name) bool {
	return len(n) >= len(prefix) && slices.Equal(n[:len(prefix)], prefix)
}

// A zone is the guarded part of one tree.
type zone struct {
	top      name // of the operator's tree, for absolute links
	patterns []name
	// roots are guarded with all that is below them, and so is each link on the
	// way to one.
	roots  map[string]name
	onPath map[string]bool
	links  map[string]string
}

func newZone(top string, links map[string]string) *zone {
	z := &zone{top: fold(top), roots: map[string]name{}, onPath: map[string]bool{}, links: map[string]string{}}
	all := strings.Fields(patterns)
	for _, kind := range confine.RunUnasked() {
		all = append(all, strings.Fields(kind.Patterns)...)
	}
	for _, runtime := range runtimes.All() {
		all = append(all, runtime.Footprint.ProjectSettings...)
	}
	for _, pattern := range all {
		z.patterns = append(z.patterns, fold(pattern))
	}
	for link, target := range links {
		z.links[fold(link).String()] = target
	}
	return z
}

// rests returns, for each way in which file is guarded, what must follow file to
// reach the guarded name: nothing if file is at or below it.
func (z *zone) rests(file name) (rests []name) {
	for _, pattern := range z.patterns {
		for start := range file {
			overlap := min(len(pattern), len(file)-start)
			if slices.EqualFunc(pattern[:overlap], file[start:start+overlap], matches) {
				rests = append(rests, pattern[overlap:])
			}
		}
	}
	for _, root := range z.roots {
		if file.startsWith(root) || root.startsWith(file) {
			rests = append(rests, root[min(len(file), len(root)):])
		}
	}
	return rests
}

func matches(pattern, part string) bool {
	matched, _ := path.Match(pattern, part)
	return matched
}

func (z *zone) holds(file string) bool {
	folded := fold(file)
	return z.onPath[folded.String()] || len(z.rests(folded)) > 0
}

// add guards what file leads to.
func (z *zone) add(file name) (grew bool) {
	const mostLinks = 40
	done := slices.Clone(z.top)
	for followed := 0; len(file) > 0; {
		part := file[0]
		file = file[1:]
		if part == ".." {
			done = done[:max(len(done)-1, 0)]
			continue
		}
		done = append(done, part)
		if !done.startsWith(z.top) {
			continue
		}
		here := done[len(z.top):].String()
		target, isLink := z.links[here]
		if !isLink {
			continue
		}
		z.onPath[here] = true
		followed++
		if followed > mostLinks {
			return false
		}
		done = done[:len(done)-1]
		if path.IsAbs(target) {
			done = nil
		}
		file = append(fold(target), file...)
	}
	var root name // all of the tree, if it leads above the top
	if done.startsWith(z.top) {
		root = done[len(z.top):]
	} else if !z.top.startsWith(done) {
		return false
	}
	_, known := z.roots[root.String()]
	z.roots[root.String()] = root
	return !known
}

// followLinks guards whatever a guarded name leads to. Links can make names
// without end, and then all of the tree is guarded.
func (z *zone) followLinks() {
	const mostRoots = 1000
	for grew := true; grew; {
		grew = false
		for _, link := range slices.Sorted(maps.Keys(z.links)) {
			for _, rest := range z.rests(fold(link)) {
				if slices.ContainsFunc(rest, func(part string) bool { return strings.Contains(part, "*") }) {
					rest = nil
				}
				grew = z.add(slices.Concat(fold(link), rest)) || grew
			}
			if _, everything := z.roots[""]; everything || len(z.roots) > mostRoots {
				z.roots = map[string]name{"": nil}
				return
			}
		}
	}
}

// addRepositories guards each directory that git would take for a repository,
// since git obeys the settings in one as soon as a shell enters it.
func (z *zone) addRepositories(entries []git.Entry) {
	heads := map[string]bool{}
	for _, entry := range entries {
		if strings.EqualFold(path.Base(entry.Path), "head") {
			heads[fold(path.Dir(entry.Path)).String()] = true
		}
	}
	if len(heads) == 0 {
		return
	}
	for _, entry := range entries {
		file := fold(entry.Path)
		for i, part := range file {
			if (part == "objects" || part == "commondir") && heads[file[:i].String()] {
				z.add(file[:i])
			}
		}
	}
}
