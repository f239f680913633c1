package checkout

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/proc"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
	"termlings/lib/team/launcher"
	"termlings/lib/team/remote"
)

// scriptWithFiles is [clone.script] on another machine. What is in the tree here is first
// moved there.
func (c clone) scriptWithFiles(input *os.File, script string) error {
	wrapper, err := c.wrapper(sandbox.Options{})
	if err != nil {
		return err
	}
	argv := slices.Concat(wrapper[:1], []string{"--carry=" + c.tree}, wrapper[1:], []string{"/bin/sh", "-ec", script})
	err = Run(context.Background(), gitPatience, proc.Spec{Argv: argv, Env: operatorEnviron(c.ws), Dir: c.tree, Stdin: input}, nil)
	entries, _ := os.ReadDir(c.tree)
	for _, entry := range entries {
		err = errors.Join(err, os.RemoveAll(filepath.Join(c.tree, entry.Name())))
	}
	return err
}

// fillElsewhere runs the script that fills a clone, with the objects that it cannot borrow
// on its standard input.
func (f filling) fillElsewhere(script string) error {
	wanted := f.commit + "\n"
	refs, _ := os.ReadFile(filepath.Join(f.tree, f.path, ".git", waitingRefs))
	for line := range strings.Lines(string(refs)) {
		id, _, _ := strings.Cut(line, " ")
		wanted += id + "\n"
	}
	pack := f.source().Command("pack-objects", "--quiet", "--revs", "--stdout", "--delta-base-offset", "--missing=allow-promisor")
	pack.Stdin = strings.NewReader(wanted)
	var said strings.Builder
	pack.Stderr = &said
	objects, err := pack.StdoutPipe()
	if err == nil {
		err = pack.Start()
	}
	if err != nil {
		return err
	}
	err = f.scriptWithFiles(objects.(*os.File), script)
	objects.Close()
	if pack.Wait() != nil && said.Len() > 0 {
		return errors.New(text.Line(said.String()))
	}
	return err
}

// These scripts work on the LFS objects of the repository at $1 in a clone. One appears whole.
const (
	enterGitDir    = `cd "./$1"; cd "$(git rev-parse --git-dir)"; `
	listLargeFiles = enterGitDir + `for name in ` + largeFiles + `; do test ! -f "$name" || echo "$name"; done`
	takeLargeFiles = enterGitDir + `store=$PWD; mkdir -p lfs/tmp; temp=$(mktemp -d "$store/lfs/tmp/arriving.XXXXXX"); trap 'rm -rf "$temp"' EXIT
cd "$temp"; tar -xf -
for name in ` + largeFiles + `; do mkdir -p "$store/${name%/*}"; mv -f "$name" "$store/$name"; done`
)

// sendLargeFiles gives a clone on another machine the LFS objects of the git directory
// common that it lacks. Path is that of a submodule, or "".
func (p *Project) sendLargeFiles(agent, path, common string) error {
	ours, _ := fs.Glob(os.DirFS(common), largeFiles)
	if len(ours) == 0 {
		return nil
	}
	c, err := p.Of(agent)
	if err != nil || !c.Machine.IsElsewhere() {
		return err
	}
	listed, err := c.clone().output(listLargeFiles, path)
	if err != nil {
		return err
	}
	theirs := slices.Sorted(strings.FieldsSeq(listed))
	lacking := slices.DeleteFunc(ours, func(name string) bool {
		_, found := slices.BinarySearch(theirs, name)
		return found
	})
	if len(lacking) == 0 {
		return nil
	}
	archive, sink, err := os.Pipe()
	if err != nil {
		return err
	}
	defer archive.Close()
	written := make(chan error, 1)
	go func() { written <- errors.Join(writeArchive(sink, common, lacking), sink.Close()) }()
	if err := c.clone().feed(archive, nil, takeLargeFiles, path); err != nil {
		return fmt.Errorf("copy the files of Git LFS: %w", err)
	}
	return <-written
}

func writeArchive(to io.Writer, dir string, names []string) error {
	archive := tar.NewWriter(to)
	add := func(name string) error {
		file, err := os.Open(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return err
		}
		if err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: info.Size()}); err != nil {
			return err
		}
		_, err = io.Copy(archive, file)
		return err
	}
	for _, name := range names {
		if err := add(name); err != nil {
			return err
		}
	}
	return archive.Close()
}

// collectLargeFilesElsewhere is [Checkout.collectLargeFiles] for a clone on another machine.
func (c *Checkout) collectLargeFilesElsewhere() error {
	if !c.Project.UsesLargeFiles() {
		return nil
	}
	names, err := c.clone().output(listLargeFiles, "")
	if err != nil {
		return err
	}
	for name := range strings.FieldsSeq(names) {
		if matches, _ := path.Match(largeFiles, name); !matches || disk.Exists(filepath.Join(c.Project.Common, name)) {
			continue
		}
		content, sink := io.Pipe()
		go func() { sink.CloseWithError(c.clone().script(sink, `cat ".git/$1"`, name)) }()
		err := c.Project.keepLargeFile(name, content)
		content.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

// setAsideIfRuinedElsewhere has a clone made afresh if it is gone from its machine, or git
// no longer works in it.
func (c *Checkout) setAsideIfRuinedElsewhere() error {
	found, err := c.Machine.HasTree()
	if err != nil {
		return err
	}
	if !found {
		diag.Warnf("the checkout of %s is gone from %s, so it gets a new one from %s", c.Agent, remote.Label(c.Machine.On), c.Branch)
		return c.markUnmade()
	}
	if ruined, err := c.isRuined(); !ruined {
		return err
	}
	diag.Warnf("git no longer works in the checkout of %s, so it gets a new one from %s; the old files are in %s there", c.Agent, c.Branch, c.Machine.Tree)
	return c.markUnmade()
}

// movingPath returns the file that holds uncommitted changes between two machines.
func (c *Checkout) movingPath() string {
	return c.Project.place.Path("records", c.Agent+".moving.patch")
}

// leaveFor gives up the clone if the agent is to work on another machine from now on. Its
// commits and its uncommitted changes are kept for the next.
func (c *Checkout) leaveFor(on string) error {
	if !c.Made || c.Machine.On == on {
		return nil
	}
	if _, running := launcher.Running(c.Project.WS, c.Agent); running {
		return diag.Hint(fmt.Errorf("%s is running on another machine", c.Agent), "first run 'termlings stop %s'", c.Agent)
	}
	if c.Machine.IsElsewhere() && on != "" {
		if same, err := c.Machine.IsAlsoOn(on); same || err != nil {
			return err
		}
	}
	found := disk.Exists(c.Tree)
	if c.Machine.IsElsewhere() {
		var err error
		if found, err = c.Machine.HasTree(); errors.Is(err, remote.ErrNoLink) {
			diag.Warnf("%s goes on from its last copied commit, and the rest stays in %s there: %v", c.Agent, c.Machine.Tree, err)
		} else if err != nil {
			return err
		}
	}
	if !found {
		return c.markUnmade()
	}
	if err := c.packUp(); err != nil {
		return err
	}
	if err := c.markUnmade(); err != nil || !c.Machine.IsElsewhere() {
		return err
	}
	return c.Machine.Leave()
}

// packUp refuses work that neither the branch nor a patch can hold.
func (c *Checkout) packUp() error {
	if _, err := c.Mirror(); err != nil {
		return err
	}
	status, err := c.Status()
	if err != nil {
		return err
	}
	left, err := c.sideWork(status)
	if err != nil {
		return err
	}
	inSubmodules, err := c.clone().output(`git submodule --quiet foreach --recursive git status --porcelain; git diff --name-only --diff-filter=U`)
	if err != nil {
		return err
	}
	if status.Head != c.Branch || inSubmodules != "" {
		left = append(left, "unfinished work outside its branch")
	}
	if len(left) > 0 {
		return diag.Hint(fmt.Errorf("the checkout of %s cannot move to another machine, since it has %s", c.Agent, strings.Join(left, " and ")),
			"settle that in 'termlings checkout shell %s', or start it where it was, with --on", c.Agent)
	}
	patch, err := c.clone().output(diffScript, "--binary", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/", "HEAD", "--")
	if err != nil || patch == "" {
		return err
	}
	return disk.Write(c.movingPath(), []byte(patch), disk.Secret)
}

// unpack brings back the changes that [Checkout.packUp] has kept, if there are any.
func (c *Checkout) unpack() error {
	patch, err := os.Open(c.movingPath())
	if err != nil {
		return nil
	}
	defer patch.Close()
	wrapper, err := c.clone().wrapper(sandbox.Options{})
	if err != nil {
		return err
	}
	spec := proc.Spec{Argv: append(wrapper, "git", "apply", "--whitespace=nowarn"), Env: operatorEnviron(c.Project.WS), Dir: c.Tree, Stdin: patch}
	if err := Run(context.Background(), gitPatience, spec, nil); err != nil {
		return diag.Hint(fmt.Errorf("the uncommitted changes of %s do not apply in its new checkout: %w", c.Agent, err), "they are in %s; move that file away to go on without them", c.movingPath())
	}
	return os.Remove(c.movingPath())
}
