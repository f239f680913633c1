package prompt

import (
	"fmt"
	"slices"
	"strings"

	"termlings/lib/model/skills"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/text"
)

// skillsBudget bounds the list, which is part of every request.
const skillsBudget = 8 << 10

// skills lists those that the model may choose. It only names the folders of the
// others, so that the model can find one that the user asks for.
func (s Session) skills() string {
	var folders []skills.Folder
	for _, dir := range s.SkillsDirs {
		folders = append(folders, skills.Folder{Path: dir, Scope: "configured"})
	}
	all := skills.Find(append(folders, skills.Conventional(gitdir.Upward(s.Dir)...)...))
	all = slices.DeleteFunc(all, func(skill skills.Skill) bool { return !s.Readable(skill.Path) })
	if len(all) == 0 {
		return ""
	}
	offered := slices.DeleteFunc(slices.Clone(all), func(skill skills.Skill) bool { return skill.Manual })
	section := "# Skills\n\nEach skill teaches one kind of job. When a task fits one, or the user names it as $name, read its file first and follow it. " +
		"Paths in a skill start at its own folder.\n" + listSkills(offered)
	if len(offered) < len(all) {
		var homes []string
		for _, skill := range all {
			if skill.Manual {
				homes = append(homes, homeOf(skill))
			}
		}
		section += "\n\nOther skills are only for when the user names them. They are in " + strings.Join(slices.Compact(homes), " and ") + "."
	}
	return section
}

func homeOf(skill skills.Skill) string {
	return strings.TrimSuffix(skill.Path, "/"+skill.Slug+"/SKILL.md")
}

// listSkills shortens the descriptions until the list fits, and at last leaves them out.
func listSkills(offered []skills.Skill) string {
	for _, width := range []int{1024, 400, 200, 100} {
		var list strings.Builder
		for _, skill := range offered {
			fmt.Fprintf(&list, "\n- %s: %s (%s)", skill.Name, text.Cut(skill.Description, width), skill.Path)
		}
		if list.Len() <= skillsBudget {
			return list.String()
		}
	}
	var list strings.Builder
	list.WriteString("There are too many to describe. Each is FOLDER/NAME/SKILL.md; search those files for \"^description:.*WORD\" to find one.")
	for len(offered) > 0 {
		home := homeOf(offered[0])
		fmt.Fprintf(&list, "\n- In %s:", home)
		unnamed := 0
		for ; len(offered) > 0 && homeOf(offered[0]) == home; offered = offered[1:] {
			if slug := text.Line(offered[0].Slug); list.Len()+len(slug) < skillsBudget {
				list.WriteString(" " + slug)
			} else {
				unnamed++
			}
		}
		if unnamed > 0 {
			fmt.Fprintf(&list, " (and %d more)", unnamed)
		}
	}
	return list.String()
}
