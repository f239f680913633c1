package checkout

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/text"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/workspace"
)

// neverFirst holds the usual names of secrets and of installed packages, which
// stay out of a first commit.
const neverFirst = `.env .env.* *.env !.env.example !.env.sample !.env.template .envrc .dev.vars
*.pem *.key *.p12 *.pfx *.jks *.keystore id_rsa* id_ecdsa* id_ed25519* .ssh/ .aws/
.npmrc .pypirc .netrc .git-credentials credentials.json service-account*.json client_secret*.json
secrets.json secrets.toml secrets.yaml secrets.yml *.tfstate* *.tfvars .terraform/
node_modules/ .venv/ venv/ __pycache__/ /target/ .DS_Store`

func declinedPath(ws workspace.Dir) string { return ws.Path("store", "git-declined") }

// Decline keeps [OfferRepository] from asking again.
func Decline(ws workspace.Dir) error { return disk.Write(declinedPath(ws), nil, disk.Durable) }

// OfferRepository asks the operator whether to make the repository and the first
// commit that checkouts need, if the project lacks them. The workspace need not
// exist yet.
func OfferRepository(ws workspace.Dir) (declined bool, err error) {
	if !worthOffering(ws) {
		return false, nil
	}
	repo := git.Repo{Dir: ws.Project()}
	question := "Run 'git init' here?"
	if _, exists := gitdir.At(repo.Dir); exists {
		question = "This repository has no commit. Prepare one?"
	}
	diag.Notef("with a git commit, each agent gets a clone of its own and its work is checked before it lands; without one, they all edit this directory")
	agreed, err := cli.Confirm(question, true)
	if err != nil || !agreed {
		return !agreed, err
	}
	if _, err := repo.Run("init", "--quiet"); err != nil {
		return false, err
	}
	made, _ := gitdir.At(repo.Dir)
	if err := git.Ignore(made.ExcludePath(), strings.Fields(neverFirst)); err != nil {
		return false, err
	}
	ws.Exclude()
	agreed, err = confirmFiles(repo)
	if err != nil || !agreed {
		return !agreed, err
	}
	return false, commitAll(repo)
}

func worthOffering(ws workspace.Dir) bool {
	if _, err := openRepository(ws); !errors.Is(err, ErrNoRepository) {
		return false
	}
	if _, err := exec.LookPath("git"); err != nil {
		return false
	}
	home := disk.Resolve(xdg.Home())
	if outer, found := gitdir.Find(ws.Project()); found && outer.Top != ws.Project() && outer.Top != home {
		return false // a repository within it would hide the project from that one
	}
	config, err := spawnfile.Load(ws)
	if err != nil || config.TeamWorkplace().Checkout == spawnfile.Shared {
		return false
	}
	return !strings.HasPrefix(home+"/", strings.TrimSuffix(ws.Project(), "/")+"/") && !disk.Exists(declinedPath(ws))
}

// confirmFiles shows what the commit would hold, and what it would not.
func confirmFiles(repo git.Repo) (bool, error) {
	const shown = 30
	taken, err := repo.Run("ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return false, err
	}
	ignored, err := repo.Run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return false, err
	}
	files := git.Records(taken)
	if len(files) > 0 {
		diag.Notef("to commit: %s", text.Some(topLevel(files), shown))
	}
	if ignored != "" {
		diag.Notef("left out, by .gitignore or .git/info/exclude: %s", text.Some(git.Records(ignored), shown))
	}
	return cli.Confirm(fmt.Sprintf("Commit %s? Agents can read all that is committed.", text.Count(len(files), "file")), true)
}

// topLevel returns the first name of each path, once.
func topLevel(paths []string) []string {
	var names []string
	for _, path := range paths {
		names = append(names, strings.SplitAfter(path, "/")[0])
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func commitAll(repo git.Repo) error {
	if _, err := repo.Run("var", "GIT_AUTHOR_IDENT"); err != nil {
		return diag.Hint(errors.New("git does not know who you are, so nothing was committed"),
			"set user.name and user.email with 'git config --global', and run this again")
	}
	_, err := repo.Run("add", "--all")
	if err == nil {
		_, err = repo.Run("commit", "--quiet", "--allow-empty", "--message=First commit")
	}
	if err != nil {
		return diag.Hint(err, "mend that and run this again, or make the first commit yourself")
	}
	return nil
}
