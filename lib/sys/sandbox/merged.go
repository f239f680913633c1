package sandbox

import (
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const mostMergesTried = 32

// isMerged reports whether a file is what git makes, with no conflict, of three versions on
// record that fit. The guard cannot ask a confined git which ones it took, so it searches until
// a deadline. It reads no repository.
func (g *guard) isMerged(path string, f file, deadline time.Time, fits func(merge) bool) bool {
	if !f.Mode.IsRegular() || f.Partial || time.Now().After(deadline) {
		return false
	}
	tries := 0
	for m := range plausibleMerges(g.latestContents(path, f), string(f.Content), deadline) {
		if merged, isClean := g.merge(m, deadline); isClean && merged == string(f.Content) && fits(m) {
			return true
		}
		if tries++; tries == mostMergesTried {
			break
		}
	}
	return false
}

func anyMerge(merge) bool { return true }

// isRecoverable reports whether git can make a file again, or a later one holds its changes.
func (g *guard) isRecoverable(path string, was, is file) bool {
	isCommitted := func(content string) bool { return g.isCommitted(path, was.holding(content)) }
	isOfCommits := func(m merge) bool { return isCommitted(m.ours) && isCommitted(m.base) && isCommitted(m.theirs) }
	hasWas := func(m merge) bool { return m.ours == string(was.Content) || m.theirs == string(was.Content) }
	return g.searchUntil(path, was, func() bool {
		deadline := time.Now().Add(gitTimeout)
		return g.isCommitted(path, was) || is.Exists && g.isMerged(path, is, deadline, hasWas) || g.isMerged(path, was, deadline, isOfCommits)
	})
}

// latestContents returns the versions on record of a file, with the line endings of f.
func (g *guard) latestContents(path string, f file) []string {
	latest := slices.Clone(g.remembered[path])
	hasCRLF := func(content string) bool { return strings.Contains(content, "\r\n") }
	for _, h := range g.suspects.histories {
		name, isBelow := h.nameOf(path)
		if !isBelow {
			continue
		}
		for _, saved := range h.contentsOf(name) {
			content := string(saved)
			if hasCRLF(string(f.Content)) && !hasCRLF(content) {
				content = strings.ReplaceAll(content, "\n", "\r\n")
			}
			if !slices.Contains(latest, content) {
				latest = append(latest, content)
			}
		}
	}
	return slices.DeleteFunc(latest, func(content string) bool { return !g.isOnRecord(path, f.holding(content)) })
}

func (f file) holding(content string) file {
	return file{Exists: true, Mode: f.Mode, Content: []byte(content)}
}

// A merge has the contents of two sides, and of the version that both began from.
type merge struct{ ours, base, theirs string }

// merge gives the result of git merge-file.
func (g *guard) merge(m merge, deadline time.Time) (merged string, isClean bool) {
	dir, err := os.MkdirTemp(g.policy.defaults.SetAside, ".merge")
	if err != nil {
		return "", false
	}
	defer os.RemoveAll(dir)
	for name, content := range map[string]string{"ours": m.ours, "base": m.base, "theirs": m.theirs} {
		if os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600) != nil {
			return "", false
		}
	}
	merged, err = g.policy.hostGitUntil(deadline, dir, nil, "merge-file", "--stdout", "ours", "base", "theirs")
	return merged, err == nil
}

// plausibleMerges yields those whose lines could add up to a result, the earlier versions
// first, until a deadline. That spares nearly all a run of git.
func plausibleMerges(versions []string, result string, deadline time.Time) iter.Seq[merge] {
	return func(yield func(merge) bool) {
		// To count the lines of a long plant would take long.
		if !slices.ContainsFunc(versions, func(version string) bool { return 2*len(version) >= len(result) }) {
			return
		}
		lines := countLines(append(slices.Clone(versions), result))
		// Each line is mostly counted exactly. Not so if both sides have made the same change.
		for _, exactly := range []bool{true, false} {
			for ours := range versions {
				for theirs := ours + 1; theirs < len(versions) && time.Now().Before(deadline); theirs++ {
					for base := range versions {
						isExact, isPossible := compareCounts(lines, ours, base, theirs)
						isMerge := base != ours && base != theirs
						if isMerge && isPossible && isExact == exactly && !yield(merge{versions[ours], versions[base], versions[theirs]}) {
							return
						}
					}
				}
			}
		}
	}
}

// countLines returns how often each text holds a line, for the lines in which they differ.
func countLines(texts []string) [][]int32 {
	counts := map[string][]int32{}
	for i, text := range texts {
		for line := range strings.Lines(text) {
			if counts[line] == nil {
				counts[line] = make([]int32, len(texts))
			}
			counts[line][i]++
		}
	}
	return slices.DeleteFunc(slices.Collect(maps.Values(counts)), func(line []int32) bool { return slices.Min(line) == slices.Max(line) })
}

// compareCounts takes lines from [countLines], with the result as the last text.
func compareCounts(lines [][]int32, ours, base, theirs int) (isExact, isPossible bool) {
	isExact = true
	for _, counts := range lines {
		inResult := counts[len(counts)-1]
		sum := counts[ours] + counts[theirs] - counts[base]
		if inResult == sum {
			continue
		}
		isExact = false
		isRepeated := max(counts[ours], counts[base], counts[theirs]) > 1
		isAgreed := counts[ours] == inResult && counts[theirs] == inResult
		if !isRepeated && !isAgreed {
			return false, false
		}
	}
	return isExact, true
}
