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
	for some := range slices.Chunk(versions, mostLoaded) {
		small := h.smallBlobs(some)
		p.objects.Load(small...)
		for _, v := range some {
			if !slices.Contains(small, v.Blob) {
				continue
			}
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

// smallBlobs leaves out programs and archives, which a directory of hooks can hold.
func (h *history) smallBlobs(versions []version) (small []string) {
	var blobs []string
	for _, v := range versions {
		blobs = append(blobs, v.Blob)
	}
	sizes, _ := h.git(blobs, "cat-file", "--batch-check=%(objectname) %(objectsize)")
	for line := range strings.SplitSeq(sizes, "\n") {
		blob, digits, _ := strings.Cut(line, " ")
		if size, err := strconv.Atoi(digits); err == nil && size <= largestKept {
			small = append(small, blob)
		}
	}
	return small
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
