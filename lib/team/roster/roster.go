package roster

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/team/workspace"
)

// ErrNoMember is wrapped by the error for an agent or human that does not exist.
var ErrNoMember = errors.New("no such member")

type noMember struct{ error }

func (noMember) Is(target error) bool { return target == ErrNoMember }
func (e noMember) Unwrap() error      { return e.error }

func folder(ws workspace.Dir, kind Kind) string { return ws.Path(string(kind) + "s") }

// SoulPath returns the path of a member's SOUL.md.
func SoulPath(ws workspace.Dir, kind Kind, slug string) (string, error) {
	dir, err := disk.Child(folder(ws, kind), slug, "")
	return filepath.Join(dir, "SOUL.md"), err
}

// Read returns the member with exactly that slug.
func Read(ws workspace.Dir, kind Kind, slug string) (Member, error) {
	path, err := SoulPath(ws, kind, slug)
	if err != nil {
		return Member{}, noMember{err}
	}
	data, err := disk.Settings.Read(path)
	if errors.Is(err, fs.ErrNotExist) && !disk.Exists(path) || errors.Is(err, syscall.ENOTDIR) {
		return Member{}, unknown(ws, kind, slug)
	}
	if err != nil {
		return Member{}, err
	}
	return Parse(path, data, kind, slug)
}

func unknown(ws workspace.Dir, kind Kind, name string) error {
	slugs, _ := Slugs(ws, kind)
	hint := fmt.Sprintf("the %ss are: %s", kind, strings.Join(slugs, ", "))
	if len(slugs) == 0 {
		hint = fmt.Sprintf("this workspace has no %ss; each has a SOUL.md under %s", kind, folder(ws, kind))
	}
	return noMember{diag.Unknown(string(kind), name, slugs, hint)}
}

// Slugs returns the sorted names of the folders that hold a SOUL.md, whether or
// not it can be read.
func Slugs(ws workspace.Dir, kind Kind) ([]string, error) {
	slugs, err := disk.Folders(folder(ws, kind))
	return slices.DeleteFunc(slugs, func(slug string) bool {
		path, err := SoulPath(ws, kind, slug)
		return err != nil || !disk.Exists(path)
	}), err
}

// Add writes the SOUL.md of a new member. If it exists, the error wraps
// [fs.ErrExist].
func Add(ws workspace.Dir, m Member) error {
	path, err := SoulPath(ws, m.Kind, m.Slug)
	if err != nil {
		return err
	}
	content := m.Markdown()
	if err := disk.Settings.Fits(path, int64(len(content))); err != nil {
		return err
	}
	return disk.Create(path, content, disk.Durable)
}

// List returns the members of one kind, by sort_order and then slug. One whose
// file cannot be read is left out, with a warning.
func List(ws workspace.Dir, kind Kind) ([]Member, error) {
	slugs, err := disk.Folders(folder(ws, kind))
	var members []Member
	for _, slug := range slugs {
		if m, err := Read(ws, kind, slug); err == nil {
			members = append(members, m)
		} else if !errors.Is(err, ErrNoMember) {
			diag.Warnf("leaving out %s: %v", slug, err)
		}
	}
	slices.SortStableFunc(members, func(a, b Member) int { return cmp.Compare(a.SortOrder, b.SortOrder) })
	return members, err
}

// FindAgent returns the agent that name stands for, with or without "agent:".
// Ignoring case, it tries slugs, then DNA, then names and titles.
func FindAgent(ws workspace.Dir, name string) (Member, error) {
	name = withoutKind(name)
	m, err := Read(ws, Agent, spelled(ws, name))
	if !errors.Is(err, ErrNoMember) {
		return m, err
	}
	agents, err := List(ws, Agent)
	if err != nil {
		return Member{}, err
	}
	switch found := matching(agents, name); len(found) {
	case 0:
		return Member{}, unknown(ws, Agent, name)
	case 1:
		return found[0], nil
	default:
		return Member{}, diag.Hint(fmt.Errorf("%q fits both %s and %s", name, found[0].Slug, found[1].Slug), "use the slug")
	}
}

func withoutKind(name string) string {
	if prefix, rest, ok := strings.Cut(name, ":"); ok && strings.EqualFold(prefix, "agent") {
		return rest
	}
	return name
}

// AnswersTo reports whether [FindAgent] could take name for m.
func (m Member) AnswersTo(name string) bool {
	return len(matching([]Member{m}, withoutKind(name))) > 0
}

// spelled returns the slug as its folder spells it. A file system that ignores
// case would otherwise give one agent several identities.
func spelled(ws workspace.Dir, slug string) string {
	folders, _ := disk.Folders(folder(ws, Agent))
	folders = slices.DeleteFunc(folders, func(name string) bool { return !strings.EqualFold(name, slug) })
	if len(folders) == 1 {
		return folders[0]
	}
	return slug
}

func matching(members []Member, name string) (found []Member) {
	for _, keys := range []func(Member) []string{
		func(m Member) []string { return []string{m.Slug} },
		func(m Member) []string { return []string{m.DNA} },
		func(m Member) []string { return []string{m.Name, m.Title, m.TitleShort} },
	} {
		for _, m := range members {
			if slices.ContainsFunc(keys(m), func(key string) bool { return key != "" && strings.EqualFold(key, name) }) {
				found = append(found, m)
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

// IsOperator reports whether name is one of the words for the operator.
func IsOperator(name string) bool {
	return slices.Contains([]string{OperatorAddress, "owner", "operator", "human", "human:owner", "human:operator"}, strings.ToLower(name))
}

// Operator returns the person who runs the team: the human "default", else the
// first human, else a stand-in named Owner. Its address is always
// [OperatorAddress].
func Operator(ws workspace.Dir) Member {
	m, err := Read(ws, Human, "default")
	if err != nil {
		m = Member{Kind: Human, Name: "Owner"}
		if humans, _ := List(ws, Human); len(humans) > 0 {
			m = humans[0]
		}
	}
	m.Slug = "default"
	return m
}

// A Roster is every member of a workspace.
type Roster struct{ Agents, Humans []Member }

// Load reads every member.
func Load(ws workspace.Dir) (Roster, error) {
	agents, agentsErr := List(ws, Agent)
	humans, humansErr := List(ws, Human)
	return Roster{agents, humans}, errors.Join(agentsErr, humansErr)
}

// Has reports whether address is exactly that of a member or of the operator.
func (r Roster) Has(address string) bool {
	return address == OperatorAddress ||
		slices.ContainsFunc(slices.Concat(r.Agents, r.Humans), func(m Member) bool { return m.Address() == address })
}

// Manager returns the address of the member that m reports to, or "" for
// nobody. Text that names no member comes back as it is.
func (r Roster) Manager(m Member) string {
	switch name := strings.ToLower(m.ReportsTo); {
	case name == "" || name == "-" || name == "none" || name == "n/a":
		return ""
	case IsOperator(name):
		return OperatorAddress
	case strings.HasPrefix(name, "agent:") || strings.HasPrefix(name, "human:"):
		for _, member := range slices.Concat(r.Agents, r.Humans) {
			if strings.EqualFold(member.Address(), name) {
				return member.Address()
			}
		}
		return name
	}
	if found := append(matching(r.Agents, m.ReportsTo), matching(r.Humans, m.ReportsTo)...); len(found) > 0 {
		return found[0].Address()
	}
	return m.ReportsTo
}
