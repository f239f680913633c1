package sandbox

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"termlings/lib/sys/disk"
)

// contents are those of the latest versions under one name, whoever made them, the newest first.
// They are saved so that a merge can be checked with no question to a repository, which may stall.
type contents [][]byte

const mostContents = 64

func (h *history) contentsFile(name string) string { return h.path("contents/" + digest(name)) }

func (h *history) contentsOf(name string) (saved contents) {
	disk.ReadJSON(h.contentsFile(name), &saved)
	return saved
}

// saveContents takes versions, the newest first.
func (p *proofs) saveContents(versions []version) {
	h := p.history
	counts := map[string]int{}
	versions = slices.DeleteFunc(distinct(versions), func(v version) bool {
		counts[v.Name]++
		return v.IsLink || counts[v.Name] > mostContents
	})
	latest := map[string]contents{}
	room := 16 * largestKept // a sandbox can commit any number of large ones
	for some := range slices.Chunk(versions[:min(len(versions), mostVersions)], mostLoaded) {
		sizes := h.sizesOf(some)
		var small []version
		var blobs []string
		for _, v := range some {
			if size, isStored := sizes[v.Blob]; isStored && size <= min(room, largestKept) {
				room -= size
				small = append(small, v)
				blobs = append(blobs, v.Blob)
			}
		}
		p.objects.Load(blobs...)
		for _, v := range small {
			if content, isRead := p.objects.Blob(v.Blob); isRead {
				latest[v.Name] = append(latest[v.Name], []byte(content))
			}
		}
	}
	os.MkdirAll(h.path("contents"), 0o700)
	for name, newer := range latest {
		disk.WriteJSON(h.contentsFile(name), append(newer, h.contentsOf(name)...).trimmed(), disk.Disposable)
	}
}

// distinct keeps the first commit of each version.
func distinct(versions []version) []version {
	seen := map[version]bool{}
	return slices.DeleteFunc(slices.Clone(versions), func(v version) bool {
		v.Commit = ""
		isSeen := seen[v]
		seen[v] = true
		return isSeen
	})
}

func (h *history) sizesOf(versions []version) map[string]int {
	var blobs []string
	for _, v := range versions {
		blobs = append(blobs, v.Blob)
	}
	output, _ := h.git(blobs, "cat-file", "--batch-check=%(objectname) %(objectsize)")
	sizes := map[string]int{}
	for line := range strings.SplitSeq(output, "\n") {
		blob, digits, _ := strings.Cut(line, " ")
		if size, err := strconv.Atoi(digits); err == nil {
			sizes[blob] = size
		}
	}
	return sizes
}

// trimmed has each once, and no more than a search for a merge can compare.
func (all contents) trimmed() (kept contents) {
	room := 3 * largestKept
	seen := map[string]bool{}
	for _, content := range all {
		if len(kept) < mostContents && len(content) <= room && !seen[string(content)] {
			seen[string(content)] = true
			room -= len(content)
			kept = append(kept, content)
		}
	}
	return kept
}
