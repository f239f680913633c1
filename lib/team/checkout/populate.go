package checkout

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
	"termlings/lib/sys/text"
)

// carriedSettings are the operator's settings that say how the files of this
// repository look and who commits. None of them holds a secret.
const carriedSettings = `^(user\.(name|email)|core\.(autocrlf|eol|safecrlf|whitespace|sparsecheckout|sparsecheckoutcone)|filter\.lfs\..*)$`

// A filling makes one repository of a clone: the top one, or a submodule.
type filling struct {
	clone
	project *Project
	// path is that of the repository within the operator's tree and the clone.
	path   string
	commit string
	// branch is made at commit. Without one, HEAD is detached.
	branch string
	// lasting gives the repository objects that outlive the operator's, an origin
	// and hooks. A check needs none of those.
	lasting bool
	// keepFiles leaves the files that are there as they are.
	keepFiles bool
	// settings are further keys and values.
	settings [][2]string
}

func (f filling) source() git.Repo { return git.Repo{Dir: filepath.Join(f.project.Repo.Dir, f.path)} }

// fill replaces whatever .git is there, and checks the commit out. Nothing may be
// running in the clone.
func (f filling) fill() error {
	if err := os.MkdirAll(f.tree, 0o700); err != nil {
		return err
	}
	tree, err := os.OpenRoot(f.tree)
	if err != nil {
		return err
	}
	defer tree.Close()
	written := make(chan error)
	go func() { written <- f.writeGitDir(tree) }() // both wait on several runs of git
	script, err := f.fillScript()
	submodules := f.submodulePaths()
	if err := cmp.Or(<-written, err); err != nil {
		return err
	}
	if f.machine.IsElsewhere() {
		err = f.fillElsewhere(script)
	} else {
		err = f.script(nil, script)
	}
	if err != nil {
		return fmt.Errorf("check out %s in %s: %w", git.Short(f.commit), filepath.Join(f.tree, f.path), err)
	}
	return f.fillSubmodules(submodules)
}

// waitingRefs becomes packed-refs after git init, which would read ids of SHA-256
// in it as those of SHA-1.
const waitingRefs = "packed-refs.waiting"

// writeGitDir writes what is plain data. git init adds the rest.
func (f filling) writeGitDir(tree *os.Root) error {
	own, common, err := gitDirs(f.source())
	if err != nil {
		return err
	}
	refs, err := f.source().Run("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags")
	if err != nil {
		return err
	}
	gitDir := filepath.Join(f.path, ".git")
	if err := tree.RemoveAll(gitDir); err != nil {
		return err
	}
	errs := []error{tree.MkdirAll(filepath.Join(gitDir, "objects", "info"), 0o777), f.lendObjects(tree, common)}
	if refs != "" {
		refs = strings.ReplaceAll(refs, " refs/heads/", " refs/remotes/origin/") + "\n"
		errs = append(errs, tree.WriteFile(filepath.Join(gitDir, waitingRefs), []byte(refs), 0o666))
	}
	carried := map[string]string{"shallow": common, "info/exclude": common, "info/attributes": common, "info/sparse-checkout": own}
	if f.lasting {
		hooks, _ := disk.Files(filepath.Join(common, "hooks"), "")
		for _, name := range hooks {
			if !strings.HasSuffix(name, ".sample") {
				carried["hooks/"+name] = common
			}
		}
	}
	for name, from := range carried {
		if err := f.project.copyFile(tree, filepath.Join(gitDir, name), filepath.Join(from, name)); !errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// lendObjects lets the repository read those of the git directory common. Another machine
// gets copies.
func (f filling) lendObjects(tree *os.Root, common string) error {
	gitDir := filepath.Join(f.path, ".git")
	if f.machine.IsElsewhere() {
		return linkAll(common, largeFiles, filepath.Join(f.tree, gitDir))
	}
	objects := git.ObjectDirs(common)
	if f.lasting {
		pool, err := f.project.borrow(common)
		if err != nil {
			return err
		}
		objects = []string{pool}
	}
	return tree.WriteFile(filepath.Join(gitDir, "objects", "info", "alternates"), []byte(strings.Join(objects, "\n")+"\n"), 0o666)
}

func (f filling) fillScript() (string, error) {
	settings, err := f.allSettings()
	if err != nil {
		return "", err
	}
	var script shellScript
	script.add("cd", "./"+f.path)
	format := "sha1"
	if len(f.commit) == 64 {
		format = "sha256"
	}
	script.WriteString("GIT_DEFAULT_REF_FORMAT=files ")
	script.add("git", "init", "--quiet", "--template=", "--object-format="+format, "--initial-branch="+cmp.Or(f.branch, "main"))
	if f.machine.IsElsewhere() && f.isPartial() {
		script.add("git", "index-pack", "--stdin", "--promisor")
	} else if f.machine.IsElsewhere() {
		script.add("git", "index-pack", "--stdin")
	}
	script.WriteString("test ! -e .git/" + waitingRefs + " || mv .git/" + waitingRefs + " .git/packed-refs\n")
	script.WriteString(shellCommand([]string{"printf", "%s", git.ConfigText(settings)}) + " >>.git/config\n")
	// Writers wait on the disk, so it pays to have more of them than a small machine has cores.
	quietly := func(args ...string) {
		script.add(append([]string{"git", "-c", "core.hooksPath=/dev/null", "-c", "checkout.workers=8"}, args...)...)
	}
	if f.branch == "" {
		quietly("update-ref", "--no-deref", "HEAD", f.commit)
	} else {
		quietly("update-ref", "HEAD", f.commit)
	}
	if f.keepFiles || !f.lasting {
		quietly("reset", "--quiet", "--refresh") // so that unchanged files keep their times
	}
	if !f.keepFiles {
		quietly("read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD")
	}
	return script.String(), nil
}

func (f filling) allSettings() ([][2]string, error) {
	source := f.source()
	// The keys that sign stay outside, with land.
	settings := [][2]string{{"commit.gpgSign", "false"}, {"tag.gpgSign", "false"}, {"pull.rebase", "true"}}
	settings = append(settings, f.settings...)
	for _, record := range git.Records(source.Config("-z", "--get-regexp", carriedSettings)) {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		settings = append(settings, [2]string{key, value})
	}
	if !f.lasting {
		return settings, nil
	}
	if hooks := f.hooksPath(); hooks != "" {
		settings = append(settings, [2]string{"core.hooksPath", hooks})
	}
	// git runs these two with the shell, and adds the address.
	serve := `termlings checkout serve --protocol="$GIT_PROTOCOL"`
	if f.path != "" {
		serve += " --submodule=" + text.Quote(f.path)
	}
	settings = append(settings, [][2]string{
		{"remote.origin.url", source.Dir},
		{"remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*"},
		{"remote.origin.uploadpack", serve},
		{"remote.origin.receivepack", `echo "origin is read-only: commit, then run 'termlings land'" >&2; false`},
	}...)
	if f.isPartial() {
		settings = append(settings, [2]string{"remote.origin.promisor", "true"})
	}
	return settings, nil
}

// isPartial reports whether the operator's repository fetches objects as they are needed.
func (f filling) isPartial() bool {
	return f.source().Config("--get-regexp", `^remote\..*\.promisor$`) != ""
}

// hooksPath returns core.hooksPath, relative to the repository if it is within.
func (f filling) hooksPath() string {
	source := f.source()
	return strings.TrimPrefix(source.HooksPath(), source.Dir+"/")
}

func (f filling) submodulePaths() (paths []string) {
	listed := f.source().Config("--blob", f.commit+":.gitmodules", "-z", "--get-regexp", `^submodule\..*\.path$`)
	for _, record := range git.Records(listed) {
		_, path, _ := strings.Cut(record, "\n")
		paths = append(paths, path)
	}
	return paths
}

// fillSubmodules clones those that the operator has checked out.
func (f filling) fillSubmodules(paths []string) error {
	source := f.source()
	for _, path := range paths {
		sub := f
		sub.path = filepath.Join(f.path, path)
		sub.branch = ""
		sub.commit, _ = source.Run("rev-parse", "--quiet", "--verify", f.commit+":"+path)
		dir := sub.source().Dir
		if !filepath.IsLocal(path) || sub.path == f.path || disk.Resolve(dir) != dir || !disk.Exists(filepath.Join(dir, ".git")) || sub.source().Commit(sub.commit) == "" {
			continue
		}
		if files, _ := os.ReadDir(filepath.Join(f.tree, sub.path)); len(files) == 0 {
			sub.keepFiles = false // git leaves a worktree's submodules empty
		}
		// A repository that the agent cloned there by hand may hold commits that no other has.
		isCloned := sub.keepFiles && disk.Exists(filepath.Join(f.tree, sub.path, ".git", "index"))
		if !isCloned {
			if err := sub.fill(); err != nil {
				return err
			}
		}
		// A relative address starts at the operator's remote.
		upstream := cmp.Or(withoutUser(source.Config("remote.origin.url")), source.Dir)
		if err := f.script(nil, `git -C "./$1" -c "remote.origin.url=$2" submodule --quiet init -- "$3"`, f.path, upstream, path); err != nil {
			return err
		}
	}
	return nil
}

// withoutUser drops the name and password from an http address.
func withoutUser(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	host, path, _ := strings.Cut(rest, "/")
	if at := strings.LastIndex(host, "@"); at >= 0 && strings.HasPrefix(scheme, "http") {
		return scheme + "://" + host[at+1:] + "/" + path
	}
	return address
}

type shellScript struct{ strings.Builder }

func (s *shellScript) add(words ...string) { s.WriteString(shellCommand(words) + "\n") }

func shellCommand(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = text.Quote(word)
	}
	return strings.Join(quoted, " ")
}
