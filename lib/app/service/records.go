package service

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"termlings/lib/app/records"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
)

// A Record is embedded in each stored object of the service.
type Record struct {
	ID       string `json:"id"`
	Provider string `json:"provider"`
	// AccountID is empty in a store that holds only one account.
	AccountID       string       `json:"accountId,omitempty"`
	Status          string       `json:"status"`
	EffectiveStatus string       `json:"effectiveStatus,omitempty"`
	CreatedAt       int64        `json:"createdAt" jsonx:"truncate"`
	UpdatedAt       int64        `json:"updatedAt" jsonx:"truncate"`
	Unknown         jsonx.Object `json:",unknown"`
}

func (r *Record) record() *Record { return r }

// A RecordPointer points to a struct that embeds a [Record].
type RecordPointer[T any] interface {
	*T
	record() *Record
}

// Merge stages fetched records in place of those in a folder, and returns all that
// the folder will hold. For each stored record it first calls revise, with nil if
// none was fetched for it. A damaged record fails the sync, as sums would miss it.
func Merge[T any, P RecordPointer[T]](s *Store, folder string, fetched []T, revise func(stored, fetched *T)) []T {
	files := records.Folder[T]{Dir: s.Path(folder)}
	names, err := disk.Files(files.Dir, ".json")
	all, errs := records.Each(names, files.Get)
	if err = cmp.Or(err, cmp.Or(errs...)); err != nil {
		s.fail(diag.Hint(err, "remove that file, and sync again"))
		return nil
	}
	fresh := map[string]*T{}
	for i := range fetched {
		fresh[P(&fetched[i]).record().ID] = &fetched[i]
	}
	for i, id := range names {
		next := fresh[id]
		revise(&all[i], next)
		if next != nil {
			P(next).record().Unknown = P(&all[i]).record().Unknown
			all[i] = *next
			delete(fresh, id)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(fresh)) {
		names = append(names, id)
		all = append(all, *fresh[id])
	}
	for i, id := range names {
		s.StageRecord(folder, id, all[i])
	}
	return all
}

// Select returns an account's records that have that status, or any for "all",
// the latest change first. It says on standard error if they are old or missing.
func Select[T any, P RecordPointer[T]](s *Store, folder string, of Account, status string) ([]T, error) {
	all, err := records.Folder[T]{Dir: s.Path(folder), Noun: strings.TrimSuffix(folder, "s")}.All()
	noteIfStale(of.LastSyncAt, s.app+" sync")
	if of.LastSyncAt == 0 {
		diag.Notef("nothing has been synced; run 'termlings %s sync'", s.app)
	}
	all = slices.DeleteFunc(all, func(item T) bool {
		r := P(&item).record()
		return differ(r.AccountID, of.ID) || !slices.ContainsFunc([]string{"all", r.Status, r.EffectiveStatus}, func(has string) bool { return strings.EqualFold(has, status) })
	})
	slices.SortStableFunc(all, func(a, b T) int { return cmp.Compare(P(&b).record().UpdatedAt, P(&a).record().UpdatedAt) })
	return all, err
}

// differ reports whether two ids are both known, and not the same.
func differ(a, b string) bool { return a != "" && b != "" && a != b }

// An Account is embedded in what an app knows of an account or a property.
type Account struct {
	ID         string       `json:"id"`
	Provider   string       `json:"provider"`
	Name       string       `json:"name"`
	Status     string       `json:"status"`
	LastSyncAt int64        `json:"lastSyncAt,omitempty" jsonx:"truncate"`
	Unknown    jsonx.Object `json:",unknown"`
}

func (a *Account) account() *Account { return a }

// MarkSynced records that the run has synced the account.
func (a *Account) MarkSynced(run *Run) {
	a.Status = "synced"
	a.LastSyncAt = run.Now.UnixMilli()
}

// Accounts returns those in a file, the last synced first. Before them comes the
// one that the environment sets up, if configured is not nil: as it is stored, or
// else as given, and called by the variable nameVariable if that is set.
func Accounts[T any, P interface {
	*T
	account() *Account
}](s *Store, file string, configured P, nameVariable string) (all []T, err error) {
	_, err = disk.ReadJSON(s.Path(file), &all)
	slices.SortStableFunc(all, func(a, b T) int { return cmp.Compare(P(&b).account().LastSyncAt, P(&a).account().LastSyncAt) })
	if configured == nil {
		return all, err
	}
	first := *configured
	head := P(&first).account()
	head.Status = "configured"
	if i := slices.IndexFunc(all, func(a T) bool { return P(&a).account().ID == head.ID }); i >= 0 {
		first = all[i]
		all = slices.Delete(all, i, i+1)
	}
	head.Name = cmp.Or(s.Env.Get(nameVariable), head.Name)
	return slices.Insert(all, 0, first), err
}

// First returns the account that views show, or a zero one if there is none.
func First[T any](accounts []T) (first T) {
	if len(accounts) > 0 {
		return accounts[0]
	}
	return first
}
