package survey

import (
	"regexp"
	"slices"
	"strings"
)

// Commands are shell commands. Either may be empty.
type Commands struct {
	Check string
	Setup string

	// enter goes before a command that needs what Setup has installed.
	enter string
}

// Commands joins the commands of each language at the top of the project. A
// Makefile's test or check target replaces their checks, since its author chose it.
func (p Project) Commands() Commands {
	python := p.python()
	var checks, setups []string
	for _, found := range []Commands{p.golang(), p.rust(), p.node(), python, p.java()} {
		checks = append(checks, found.Check)
		setups = append(setups, found.Setup)
	}
	if target := p.makeTarget(); target != "" {
		checks = []string{python.enter + "make " + target}
	}
	return Commands{Check: chain(checks), Setup: chain(setups)}
}

func chain(commands []string) string {
	return strings.Join(slices.DeleteFunc(commands, func(command string) bool { return command == "" }), " && ")
}

// makeRule matches the targets of a rule, and no assignment such as "test := x".
var makeRule = regexp.MustCompile(`(?m)^([^\s#:=][^#:=\n]*)::?(?:[^:=]|$)`)

func (p Project) makeTarget() string {
	var targets []string
	for _, rule := range makeRule.FindAllStringSubmatch(p.read(p.first("GNUmakefile", "makefile", "Makefile")), -1) {
		targets = append(targets, strings.Fields(rule[1])...)
	}
	for _, target := range []string{"test", "check"} {
		if slices.Contains(targets, target) {
			return target
		}
	}
	return ""
}

func (p Project) golang() Commands {
	if !p.has("go.mod") {
		return Commands{}
	}
	return Commands{Check: "go test ./..."}
}

func (p Project) rust() Commands {
	switch {
	case !p.has("Cargo.toml"):
		return Commands{}
	case strings.Contains(p.read("Cargo.toml"), "[workspace]"):
		return Commands{Check: "cargo test --workspace"}
	}
	return Commands{Check: "cargo test"}
}

func (p Project) java() Commands {
	switch {
	case p.has("gradlew"):
		return Commands{Check: "./gradlew --no-daemon test"}
	case p.has("mvnw"):
		return Commands{Check: "./mvnw --batch-mode test"}
	case p.has("pom.xml"):
		return Commands{Check: "mvn --batch-mode test"}
	case p.has("build.gradle", "build.gradle.kts"):
		return Commands{Check: "gradle --no-daemon test"}
	}
	return Commands{}
}
