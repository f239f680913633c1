package survey

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
)

type files map[string]string

func repository(t *testing.T, content files) string {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	dir := t.TempDir()
	for name, text := range content {
		if err := disk.Write(filepath.Join(dir, name), []byte(text), disk.Durable); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := (git.Repo{Dir: dir}).Run("init"); err != nil {
		t.Fatal(err)
	}
	return dir
}

func project(t *testing.T, dir string) Project {
	p, err := Of(dir)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestCommands(t *testing.T) {
	const jest = `{"scripts": {"test": "jest"}, "devDependencies": {"jest": "29"}}`
	const venv = ". .venv/bin/activate && "
	for name, c := range map[string]struct {
		files        files
		check, setup string
	}{
		"nothing":         {files{"main.c": ""}, "", ""},
		"cargo workspace": {files{"Cargo.toml": "[workspace]\n"}, "cargo test --workspace", ""},
		"maven wrapper":   {files{"pom.xml": "", "mvnw": ""}, "./mvnw --batch-mode test", ""},
		"two languages":   {files{"go.mod": "", "package.json": jest, "package-lock.json": ""}, "go test ./... && npm test", "npm ci"},
		"make first":      {files{"go.mod": "", "Makefile": "check:\r\nall test: build\r\n"}, "make test", ""},
		"make check":      {files{"GNUmakefile": "check::", "Makefile": "test:\n"}, "make check", ""},
		"no make rule":    {files{"Makefile": ".PHONY: test\ntest := 1\ncheck ::= 2\n# test:\nunit-test:\n\ttest -f a:b\n"}, "", ""},
		"ignored lock":    {files{"package.json": jest, "package-lock.json": "", ".gitignore": "*-lock.json"}, "npm test", "npm install --no-package-lock"},
		"stray lock":      {files{"package.json": jest, "package-lock.json": "", "yarn.lock": ""}, "yarn test", "yarn install --frozen-lockfile"},
		"named manager":   {files{"package.json": `{"packageManager": "yarn@4.1.0"}`, "pnpm-lock.yaml": "", "yarn.lock": ""}, "", "yarn install --immutable"},
		"bun":             {files{"package.json": jest, "bun.lock": ""}, "bun run test", "bun install --frozen-lockfile"},
		"react":           {files{"package.json": `{"scripts": {"test": "react-scripts test"}}`}, "CI=true npm test", ""},
		"damaged":         {files{"package.json": "{", "go.mod": ""}, "go test ./...", ""},
		"uv":              {files{"uv.lock": "", "test_a.py": "", "pyproject.toml": "[dependency-groups]\ndev = [\n  \"pytest>=8\",\n]"}, "uv run python -m pytest", "uv sync --locked"},
		"uv extra":        {files{"uv.lock": "", "test_a.py": "", "pyproject.toml": "[project]\nkeywords = ['pytest']\n[project.optional-dependencies]\ndocs = []\nqa = ['pytest']"}, "uv run --extra qa python -m pytest", "uv sync --locked --extra qa"},
		"uv, no pytest":   {files{"uv.lock": "", "t/a_test.py": ""}, "uv run --with pytest python -m pytest", "uv sync --locked"},
		"uv, no test":     {files{"uv.lock": ""}, "", "uv sync --locked"},
		"poetry":          {files{"test_a.py": "", "pyproject.toml": "[tool.poetry]\n[tool.poetry.group.dev.dependencies]\npytest = '^8'"}, "poetry run python -m pytest", "poetry install"},
		"pipenv":          {files{"test_a.py": "", "Pipfile.lock": "", "Pipfile": "[dev-packages]\npytest = '*'"}, "pipenv run python -m pytest", "pipenv sync --dev"},
		"pip":             {files{"test_a.py": "", "requirements.txt": "", "setup.py": ""}, venv + "python -m pytest", pipInstall + " -r requirements.txt -e . pytest"},
		"pip and make":    {files{"requirements.txt": "", "Makefile": "test:\n"}, venv + "make test", pipInstall + " -r requirements.txt"},
		"django":          {files{"requirements.txt": "", "manage.py": ""}, venv + "python manage.py test", pipInstall + " -r requirements.txt"},
	} {
		got := project(t, repository(t, c.files)).Commands()
		if got.Check != c.check || got.Setup != c.setup {
			t.Errorf("%s: got %q and %q, want %q and %q", name, got.Check, got.Setup, c.check, c.setup)
		}
	}
}

func TestOnlyARealTestScriptCounts(t *testing.T) {
	for script, want := range map[string]bool{
		``: false, `echo "Error: no test specified" && exit 1`: false, `exit 0`: false, `echo 'a && b'; true`: false, `jest --watch`: false,
		`echo start && mocha`: true, `node --test`: true, `jest --watchAll=false`: true, `vitest`: true, `true-test`: true,
	} {
		if got := !testsNothing.MatchString(script) && !neverEnds.MatchString(script); got != want {
			t.Errorf("%q: got %v", script, got)
		}
	}
}

func TestAPackageUsesTheLockFileOfItsMonorepo(t *testing.T) {
	top := repository(t, files{"pnpm-workspace.yaml": "", "pnpm-lock.yaml": "", "apps/web/package.json": `{"scripts": {"test": "vitest"}}`})
	got := project(t, filepath.Join(top, "apps/web")).Commands()
	if got.Check != "pnpm test" || got.Setup != "pnpm install --frozen-lockfile" {
		t.Errorf("got %+v", got)
	}
}

func TestHiddenAndIgnoredFilesAreNotSource(t *testing.T) {
	notes := files{"notes.md": "", ".github/run.sh": "", ".gitignore": "/out", "out/a.js": ""}
	if project(t, repository(t, notes)).HasSource() {
		t.Error("notes count as source code")
	}
	if !project(t, repository(t, files{"src/a.py": ""})).HasSource() {
		t.Error("src/a.py does not count")
	}
}
