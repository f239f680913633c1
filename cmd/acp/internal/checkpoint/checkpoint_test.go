package checkpoint

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
)

// A rig is a work tree, and the spans in which a session has changed it.
type rig struct {
	*testing.T
	*Tree
	spans []sessionlog.Checkpoint
}

func newRig(t *testing.T) *rig {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	return &rig{T: t, Tree: Open(disk.Resolve(t.TempDir()), filepath.Join(t.TempDir(), "store"))}
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) take() string {
	r.Helper()
	id, err := r.Take(r.Context())
	r.check(err)
	return id
}

func (r *rig) span(work func()) {
	before := r.take()
	work()
	r.spans = append(r.spans, sessionlog.Checkpoint{Before: before, After: r.take()})
}

func (r *rig) sh(script string) string {
	r.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = r.dir
	cmd.Env = git.Unbound(os.Environ())
	printed, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v\n%s", script, err, printed)
	}
	return strings.TrimSpace(string(printed))
}

func (r *rig) agent(script string) { r.span(func() { r.sh(script) }) }

// rewind undoes the spans from one on, and returns the paths that others had changed too.
func (r *rig) rewind(from int, overwrite bool) (edited []string, stuck map[string]error) {
	r.Helper()
	changes, _, err := r.Changes(r.Context(), r.spans[from:])
	r.check(err)
	changes = slices.DeleteFunc(changes, func(c Change) bool {
		if c.Edited {
			edited = append(edited, c.Path)
		}
		return !c.Restorable() || c.Edited && !overwrite
	})
	r.span(func() { stuck, err = r.Restore(changes) })
	r.check(err)
	return edited, stuck
}

// picture describes the tree by other means than a checkpoint.
func (r *rig) picture() map[string]string {
	all := map[string]string{}
	r.check(filepath.Walk(r.dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			data, _ := os.ReadFile(path)
			content = string(data)
		}
		all[strings.TrimPrefix(path, r.dir+"/")] = fmt.Sprintf("%v %q", info.Mode(), content)
		return nil
	}))
	return all
}

// meddle makes a random change, which may fail. Links lead nowhere, or within the tree.
func (r *rig) meddle(random *rand.Rand) {
	names := []string{"a", "b", "a.b", "a b", "é\n", "-"}
	pick := func() string {
		path := r.dir
		for range 1 + random.IntN(3) {
			path = filepath.Join(path, names[random.IntN(len(names))])
		}
		return path
	}
	switch path := pick(); random.IntN(9) {
	case 0, 1, 2:
		os.MkdirAll(filepath.Dir(path), 0o755)
		os.WriteFile(path, []byte([]string{"", "x", "y", "z", "a\r\nb\n", "\x00\xff"}[random.IntN(6)]), 0o644)
	case 3:
		os.MkdirAll(path, 0o750)
	case 4:
		os.RemoveAll(path)
	case 5:
		os.Rename(path, pick())
	case 6:
		os.Chmod(path, []fs.FileMode{0o700, 0o755, 0o777}[random.IntN(3)])
	case 7:
		os.RemoveAll(path)
		os.Symlink(names[random.IntN(len(names))], path)
	case 8:
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() { // the same size, and the same time
			os.WriteFile(path, bytes.Repeat([]byte{byte(random.IntN(256))}, int(info.Size())), 0)
			os.Chtimes(path, info.ModTime(), info.ModTime())
		}
	}
}

func TestRewindingRestoresTheTreeExactly(t *testing.T) {
	for seed := range uint64(25) {
		r, random := newRig(t), rand.New(rand.NewPCG(seed, 1))
		var pictures []map[string]string
		for range 12 {
			pictures = append(pictures, r.picture())
			if random.IntN(4) == 0 { // as another process would
				r.Tree = Open(r.dir, string(r.store))
			}
			if len(r.spans) < 3 || random.IntN(3) > 0 {
				r.span(func() {
					for range random.IntN(20) {
						r.meddle(random)
					}
				})
				continue
			}
			to := random.IntN(len(r.spans))
			edited, stuck := r.rewind(to, false)
			if got := r.picture(); !maps.Equal(got, pictures[to]) || edited != nil || len(stuck) > 0 {
				t.Fatalf("seed %d: edited %q, stuck %v, and got\n%q\nfor\n%q", seed, edited, stuck, got, pictures[to])
			}
		}
	}
}

func TestRewindingKeepsWhatOthersWrote(t *testing.T) {
	for seed := range uint64(25) {
		r, random := newRig(t), rand.New(rand.NewPCG(seed, 2))
		for round := range 4 {
			r.span(func() {
				for range 15 {
					r.meddle(random)
				}
			})
			for _, path := range slices.Sorted(maps.Keys(r.picture())) {
				if info, err := os.Lstat(filepath.Join(r.dir, path)); err == nil && random.IntN(4) == 0 && info.Mode()&fs.ModeSymlink == 0 {
					if info.IsDir() {
						path += fmt.Sprint("/own", round)
					}
					r.check(os.WriteFile(filepath.Join(r.dir, path), []byte(fmt.Sprint("the user's ", round)), 0o644))
				}
			}
		}
		before := r.picture()
		r.rewind(random.IntN(len(r.spans)), false)
		after := r.picture()
		for path, state := range before {
			if strings.HasSuffix(state, `user's 3"`) && after[path] != state {
				t.Fatalf("seed %d: %q went from %s to %s", seed, path, state, after[path])
			}
		}
	}
}

func (r *rig) same(got, want any) {
	r.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		r.Errorf("got %q, not %q", got, want)
	}
}

func TestOthersEditsAreKnownWhereverTheyFall(t *testing.T) {
	r := newRig(t)
	r.sh("for f in after between ahead apart plain; do echo 0 >$f; done")
	r.agent("for f in after between plain; do echo agent >>$f; done")
	r.sh("for f in between ahead apart; do echo user >>$f; done")
	r.agent("for f in between ahead; do echo agent >>$f; done")
	r.sh("echo user >>after")
	edited, _ := r.rewind(0, false)
	r.same(edited, "[after between]")
	r.same(r.sh("for f in *; do echo $f $(cat $f); done"), "after 0 agent user\nahead 0 user\napart 0 user\nbetween 0 agent user agent\nplain 0")
	r.rewind(0, true)
	r.same(r.sh("cat after between"), "0\n0")
	r.rewind(len(r.spans)-1, false)
	r.same(r.sh("tail -n 1 after"), "user")
}

func TestASpanThatACrashLeftOpenIsNotTrusted(t *testing.T) {
	r := newRig(t)
	r.spans = []sessionlog.Checkpoint{{Before: r.take()}}
	r.sh("touch whose")
	edited, _ := r.rewind(0, false)
	r.same(edited, "[whose]")
}

func TestIgnoredFilesAreNeverLost(t *testing.T) {
	r := newRig(t)
	r.sh("mkdir build; echo key >.env; echo old >build/out; echo 1 >kept; printf '.env\nbuild\n' >.gitignore")
	r.agent("echo kept >.gitignore; echo 2 >kept; mkfifo pipe")
	r.rewind(0, true)
	r.same(r.sh("cat .env build/out kept"), "key\nold\n1")

	r.same(r.Include(r.dir+"/.env"), true)
	r.agent("echo lost >.env")
	r.Tree = Open(r.dir, string(r.store))
	r.rewind(len(r.spans)-1, false)
	r.same(r.sh("cat .env"), "key")
}

func TestNoLinkIsFollowed(t *testing.T) {
	r, outside := newRig(t), t.TempDir()
	r.sh("mkdir d; echo mine >d/f")
	r.agent("rm d/f")
	r.sh("rmdir d; ln -s " + outside + " d")
	_, stuck := r.rewind(0, true)
	r.same(slices.Collect(maps.Keys(stuck)), "[d/f]")
	r.same(r.sh("ls "+outside), "")
}

func TestAReadOnlyFolderIsRestored(t *testing.T) {
	r := newRig(t)
	r.sh("mkdir d; echo 1 >d/f; chmod 555 d")
	defer r.sh("chmod 755 d")
	want := r.picture()
	r.agent("chmod 755 d; rm d/f; touch d/g; chmod 555 d")
	r.rewind(0, false)
	r.same(r.picture(), want)
}

func TestTrackedFilesAreHeldThoughIgnored(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	for _, format := range []string{"sha1 2", "sha1 3", "sha1 4", "sha256 2", "sha256 4"} {
		r := newRig(t)
		hash, version, _ := strings.Cut(format, " ")
		long := strings.Repeat("n", 200)
		r.sh("git init -q --object-format=" + hash + "; mkdir dist; printf 'dist\n*.log' >.gitignore; touch dist/app dist/junk dist/" + long + " z.log later; " +
			"git add -f dist/app dist/n* z.log; git update-index --index-version " + version + "; [ " + version + " = 2 ] || git add -N later")
		index, _ := os.ReadFile(r.dir + "/.git/index")
		r.same(strings.Join(trackedPaths(index), "\n"), r.sh("git ls-files"))
		r.agent("for f in dist/app dist/junk z.log; do echo $f >$f; done")
		r.rewind(0, false)
		r.same(r.sh("cat dist/app dist/junk z.log"), "dist/junk")
	}
}

func TestDamageChangesNothing(t *testing.T) {
	r := newRig(t)
	r.sh("echo 1 >a; echo 2 >b")
	r.agent("echo 3 >a; echo 4 >b")
	r.check(os.WriteFile(r.store.object(sha256.Sum256([]byte("2\n"))), []byte("9\n"), 0))
	changes, _, err := r.Changes(t.Context(), r.spans)
	r.check(err)
	_, err = r.Restore(changes)
	r.same(err, "b: a checkpoint is damaged")
	r.same(r.sh("cat a b"), "3\n4")
}

func TestATreeThatIsTooLargeCostsNoDisk(t *testing.T) {
	r := newRig(t)
	for i := range mostBytes/int(largestFile) + 1 {
		path := fmt.Sprint(r.dir, "/", i)
		r.check(cmp.Or(os.WriteFile(path, nil, 0o600), os.Truncate(path, int64(largestFile))))
	}
	if _, err := r.Take(t.Context()); !errors.Is(err, ErrTooLarge) || disk.Exists(string(r.store)) {
		t.Errorf("got %v", err)
	}
}

func TestPruningRemovesOnlyWhatIsOld(t *testing.T) {
	r := newRig(t)
	age := func() {
		then := time.Now().AddDate(0, 0, -keptDays-1)
		r.check(filepath.WalkDir(filepath.Dir(string(r.store)), func(path string, _ fs.DirEntry, _ error) error { return os.Chtimes(path, then, then) }))
	}
	r.sh("echo old >a; echo shared >b")
	r.agent("echo newer >a")
	age()
	r.agent("rm b")
	Prune(filepath.Dir(string(r.store)))
	_, _, err := r.Changes(t.Context(), r.spans)
	r.same(err, errGone)
	r.same(disk.Exists(r.store.object(sha256.Sum256([]byte("old\n")))), false)
	r.rewind(1, false)
	r.same(r.sh("cat a b"), "newer\nshared")
	age()
	Prune(filepath.Dir(string(r.store)))
	r.same(disk.Exists(string(r.store)), false)
	r.agent("rm a")
	r.rewind(len(r.spans)-1, false)
	r.same(r.sh("cat a"), "newer")
}

func FuzzDecode(f *testing.F) {
	f.Add(encode([]node{{name: "a", State: State{Kind: File}}, {name: "b", State: State{Kind: Folder}}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		if entries, err := decode(data); err == nil && !bytes.Equal(encode(entries), data) {
			t.Fatalf("%q does not come back", data)
		}
	})
}

func FuzzIndex(f *testing.F) {
	for _, version := range []string{"\x02", "\x04"} {
		f.Add([]byte("DIRC\x00\x00\x00" + version + "\x00\x00\x00\x01" + strings.Repeat("\x00", 61) + "\x01a\x00"))
	}
	f.Fuzz(func(t *testing.T, index []byte) {
		for _, path := range trackedPaths(index) {
			if path == "" || strings.ContainsRune(path, 0) {
				t.Fatalf("%q is no path", path)
			}
		}
	})
}

func TestASettledFileIsNotReadAgainUntilItChanges(t *testing.T) {
	r := newRig(t)
	r.sh("mkdir d; echo 1 >d/f")
	for r.last.find("d/f").stamp == (stamp{}) {
		r.take()
	}
	stored := r.store.object(sha256.Sum256([]byte("1\n")))
	r.check(os.Rename(stored, stored+".aside"))
	r.Tree = Open(r.dir, string(r.store))
	r.take()
	r.same(disk.Exists(stored), false)
	r.check(os.Rename(stored+".aside", stored))
	r.agent("touch -r d/f time; echo 2 >d/f; touch -r time d/f")
	r.rewind(0, false)
	r.same(r.sh("cat d/f"), "1")
}
