package rebase

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"termlings/lib/sys/git"
	"termlings/lib/team/checkout"
)

type file struct {
	mode  string
	lines [12]string
}

// A snapshot is the files of one commit, by path.
type snapshot map[string]file

// paths has names that are a file in one snapshot and a directory in another.
var paths = []string{"a", "b", "d/c", "d/e", "a/x", "d", "n/c", "n/e"}

func newFile(name string) file {
	f := file{mode: "100644"}
	for i := range f.lines {
		f.lines[i] = fmt.Sprintf("line %d of %s\n", i, name)
	}
	return f
}

func (s snapshot) put(path string, f file) {
	maps.DeleteFunc(s, func(other string, _ file) bool {
		return strings.HasPrefix(other, path+"/") || strings.HasPrefix(path, other+"/")
	})
	s[path] = f
}

// changed draws from few choices, so that two branches often make the same change.
func (s snapshot) changed(random *rand.Rand) snapshot {
	next := maps.Clone(s)
	other := paths[random.IntN(len(paths))]
	if len(s) == 0 {
		return snapshot{other: newFile(other)}
	}
	path := slices.Sorted(maps.Keys(s))[random.IntN(len(s))]
	f := s[path]
	switch random.IntN(12) {
	case 0: // an empty commit
	case 1:
		delete(next, path)
	case 2:
		next.put(other, newFile(other))
	case 3, 4:
		delete(next, path)
		next.put(other, f)
	case 5:
		f.mode = "100755"
		next[path] = f
	default:
		f.lines[3*random.IntN(3)] = fmt.Sprintln("changed to", random.IntN(2))
		next[path] = f
	}
	return next
}

// commit returns a commit in the language of git fast-import.
func (s snapshot) commit(branch string) string {
	text := "commit refs/heads/" + branch + "\ncommitter t <t@example.invalid> 1 +0000\n" + data(branch) + "deleteall\n"
	for path, f := range s {
		text += "M " + f.mode + " inline " + path + "\n" + data(strings.Join(f.lines[:], ""))
	}
	return text
}

func data(content string) string { return fmt.Sprintf("data %d\n%s\n", len(content), content) }

// fork returns the branches "target" and "topic" with a suffix, from one base.
func fork(suffix string, random *rand.Rand) string {
	base := snapshot{"a": newFile("a"), "b": newFile("b"), "d/c": newFile("c"), "d/e": newFile("e")}
	text := base.commit("topic"+suffix) + "reset refs/heads/target" + suffix + "\nfrom refs/heads/topic" + suffix + "\n"
	for _, branch := range []string{"target", "topic"} {
		s := base
		for range 1 + random.IntN(3) {
			s = s.changed(random)
			text += s.commit(branch + suffix)
		}
	}
	return text
}

func TestReplayGivesTheTreesOfGitRebase(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	const forks = 60
	repo := git.Repo{Dir: t.TempDir()}.With(scratch...).With("GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	words := func(args ...string) []string {
		output, err := repo.Run(args...)
		if err != nil {
			t.Fatal(err)
		}
		return strings.Fields(output)
	}
	words("init", "--quiet")
	var history string
	for seed := range uint64(forks) {
		history += fork(fmt.Sprint(seed), rand.New(rand.NewPCG(seed, 0)))
	}
	if _, err := repo.Feed(history, "fast-import", "--quiet"); err != nil {
		t.Fatal(err)
	}
	words("checkout", "--quiet", "target0")
	conflicts := 0
	for seed := range forks {
		target := fmt.Sprint("target", seed)
		topic := fmt.Sprint("topic", seed)
		var commits []checkout.Commit
		for pair := range slices.Chunk(words("rev-list", "--reverse", "--parents", target+".."+topic), 2) {
			commits = append(commits, checkout.Commit{ID: pair[0], Parents: pair[1:]})
		}
		steps, err := Replay(repo, commits, target)
		var conflict *Conflict
		if err != nil && !errors.As(err, &conflict) {
			t.Fatalf("seed %d: %v", seed, err)
		}
		// Without the option, git first skips each commit whose patch the target has had.
		if _, err := repo.Run("rebase", "--quiet", "--reapply-cherry-picks", target, topic); err != nil {
			conflicts++
			stopped := repo.Commit("REBASE_HEAD")
			if stopped == "" || conflict == nil || !strings.Contains(conflict.Why, git.Short(stopped)) {
				t.Fatalf("seed %d: Replay gives the conflict %v, but %v", seed, conflict, err)
			}
			words("rebase", "--abort")
			continue
		}
		var trees []string
		for _, step := range steps {
			trees = append(trees, step.Tree)
		}
		if wanted := words("log", "--reverse", "--format=%T", target+"..HEAD"); conflict != nil || !slices.Equal(trees, wanted) {
			t.Errorf("seed %d: got the trees %v and the conflict %v, wanted %v", seed, trees, conflict, wanted)
		}
	}
	if conflicts < forks/10 || conflicts > forks*9/10 {
		t.Errorf("%d of %d forks conflict, so one outcome is hardly tested", conflicts, forks)
	}
}

func FuzzWithTrailers(f *testing.F) {
	for _, message := range []string{"", "Subject", "Fix: x", "a\n\nSigned-off-by: Me\n  folded\n", "a\n\n\n\n b", "a\n\nTERMLINGS-agent : bob\r\nTermlings-Task:1"} {
		f.Add(message)
	}
	f.Fuzz(func(t *testing.T, message string) {
		const ours = "Termlings-Agent: ada"
		got := withTrailers(message, []string{ours})
		before, ends := strings.CutSuffix(got, "\n"+ours+"\n")
		if !ends || strings.TrimSpace(before) == "" || !strings.Contains(got, "\n\n") {
			t.Fatalf("%q lacks a subject, or a last paragraph that ends with our trailer", got)
		}
		for line := range strings.Lines(strings.ToLower(before)) {
			if strings.HasPrefix(line, "termlings-agent:") || strings.HasPrefix(line, "termlings-task:") {
				t.Fatalf("%q keeps a trailer that its author wrote", got)
			}
		}
		if again := withTrailers(got, []string{ours}); again != got {
			t.Fatalf("landed twice, %q becomes %q", got, again)
		}
	})
}
