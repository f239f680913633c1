package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"termlings/lib/app/brand"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/gate"
)

type validateInput struct {
	profileInput
	Strict bool `cli:"strict" help:"also require a voice and every colour"`
}

type issue struct {
	Level   string `json:"level"`
	Path    string `json:"path"`
	Message string `json:"message"`
}

func validate(c *gate.Call, in validateInput) error {
	p, loadErr := in.load(c)
	source, err := openProject(c)
	if err = cmp.Or(loadErr, err); err != nil {
		return err
	}
	issues := findIssues(p, source, in.Strict)
	valid := !slices.ContainsFunc(issues, func(i issue) bool { return i.Level == "error" })
	err = c.Print(struct {
		Valid  bool    `json:"valid"`
		Issues []issue `json:"issues"`
	}{valid, issues}, func() {
		for _, i := range issues {
			c.Printf("%s: %s %s\n", i.Level, cli.Bold(i.Path), i.Message)
		}
		if valid {
			c.Printf("The profile is valid.\n")
		}
	})
	if err == nil && !valid {
		return cli.Exit(1)
	}
	return err
}

func findIssues(p brand.Profile, source project, strict bool) (issues []issue) {
	domain := regexp.MustCompile(`^([\pL\d]([\pL\d-]*[\pL\d])?\.)+[\pL\d-]{2,}$`)
	o, wanted := p.Object(), "warning"
	if strict {
		wanted = "error"
	}
	for _, key := range brand.Keys() {
		value := strings.TrimSpace(jsonx.Text(o.Lookup(strings.Split(key, "."))))
		user, host, _ := strings.Cut(value, "@")
		report := func(level, message string) { issues = append(issues, issue{level, key, message}) }
		switch isColor := strings.HasPrefix(key, "colors.") && key != "colors.palette"; {
		case key == "schemaVersion" && value != "1":
			report("error", "must be 1")
		case key == "name" && value == "":
			report("error", "is blank")
		case (key == "voice" || isColor) && value == "":
			report(wanted, "is blank")
		case isColor && !isReadable(value):
			report("error", notAColor(value))
		case key == "colors.palette" && len(p.Colors.Palette) == 0:
			report("warning", "is empty")
		case key == "colors.palette":
			for _, color := range slices.DeleteFunc(slices.Clone(p.Colors.Palette), isReadable) {
				report("error", notAColor(color))
			}
		case value == "":
		case strings.HasPrefix(key, "logos.") && !source.has(value):
			report("error", "names a file that is missing: "+value)
		case key == "identity.domain.primary" && !domain.MatchString(value):
			report("warning", "is not a domain such as example.org")
		case strings.HasPrefix(key, "identity.email.") && key != "identity.email.fromName" && (user == "" || strings.Contains(user, " ") || !domain.MatchString(host)):
			report("warning", "is not a mail address")
		}
	}
	return issues
}

// isReadable also lets a variable pass, since only the site's style sheet knows its value.
func isReadable(color string) bool {
	_, ok := brand.ParseColor(color)
	return ok || strings.HasPrefix(color, "var(--") && strings.HasSuffix(color, ")")
}

func notAColor(value string) string {
	return fmt.Sprintf("has %q, which cannot be read as a colour; write one like #2F6B3C", value)
}
