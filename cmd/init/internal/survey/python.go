package survey

import (
	"regexp"
	"strings"
)

// A virtual environment ignores itself only from Python 3.13 on.
const pipInstall = "python3 -m venv .venv && echo '*' >.venv/.gitignore && .venv/bin/pip install"

var (
	tomlTable      = regexp.MustCompile(`^\[([\w.-]+)\]`)
	tomlList       = regexp.MustCompile(`^"?([\w.-]+)"?\s*=\s*\[`)
	requiresPytest = regexp.MustCompile(`(?m)(^|["'])pytest([^\w.]|$)`)
)

// The tables of pyproject.toml whose lists are installed only on request.
const (
	extras = "project.optional-dependencies"
	groups = "dependency-groups"
)

// A requirement is the place in pyproject.toml that asks for pytest.
type requirement struct{ table, list string }

func findPytest(pyproject string) (place requirement, found bool) {
	for line := range strings.Lines(pyproject) {
		line, _, _ = strings.Cut(strings.TrimSpace(line), "#")
		if table := tomlTable.FindStringSubmatch(line); table != nil {
			place = requirement{table: table[1]}
		}
		if list := tomlList.FindStringSubmatch(line); list != nil {
			place.list = list[1]
		}
		listsPackages := strings.Contains(place.table+place.list, "dependenc") && !strings.HasPrefix(place.table, "tool.hatch")
		if listsPackages && requiresPytest.MatchString(line) {
			return place, true
		}
	}
	return requirement{}, false
}

func (p Project) python() (found Commands) {
	pyproject := p.read("pyproject.toml")
	pytest, hasPytest := findPytest(pyproject)
	switch {
	case p.has("uv.lock"):
		options := uvOptions(pytest)
		found.Setup = "uv sync --locked" + options
		found.enter = "uv run" + options + " "
		if !hasPytest && p.hasPythonTests() {
			found.enter += "--with pytest "
			hasPytest = true
		}
	case p.has("poetry.lock") || strings.Contains(pyproject, "[tool.poetry]"):
		found.Setup = "poetry install"
		if pytest.table == extras {
			found.Setup += " --extras " + pytest.list
		}
		found.enter = "poetry run "
	case p.has("Pipfile.lock"):
		found.Setup = "pipenv sync --dev"
		found.enter = "pipenv run "
		hasPytest = requiresPytest.MatchString(p.read("Pipfile"))
	default:
		packages := p.pipArguments(pyproject, pytest)
		if packages == "" {
			return found
		}
		hasPytest = p.hasPythonTests()
		if hasPytest {
			packages += " pytest"
		}
		found.Setup = pipInstall + packages
		found.enter = ". .venv/bin/activate && "
	}
	switch {
	case p.has("manage.py") && !p.hasNamed("conftest.py") && !p.has("pytest.ini") && !strings.Contains(pyproject, "pytest"):
		found.Check = found.enter + "python manage.py test"
	case hasPytest && p.hasPythonTests(): // pytest fails if it finds no test
		found.Check = found.enter + "python -m pytest"
	}
	return found
}

func (p Project) hasPythonTests() bool { return p.hasNamed("test_*.py") || p.hasNamed("*_test.py") }

func uvOptions(pytest requirement) string {
	switch {
	case pytest.table == extras:
		return " --extra " + pytest.list
	case pytest.table == groups && pytest.list != "dev":
		return " --group " + pytest.list
	}
	return ""
}

// pipArguments returns what pip is to install, with a space before each word.
func (p Project) pipArguments(pyproject string, pytest requirement) (arguments string) {
	for _, name := range []string{"requirements.txt", "requirements-dev.txt", "requirements_dev.txt", "dev-requirements.txt", "requirements-test.txt", "test-requirements.txt"} {
		if p.has(name) {
			arguments += " -r " + name
		}
	}
	switch {
	case pytest.table == extras:
		arguments += " -e '.[" + pytest.list + "]'"
	case p.has("setup.py"), strings.Contains(pyproject, "[build-system]"), arguments == "" && strings.Contains(pyproject, "[project]"):
		arguments += " -e ."
	}
	return arguments
}
