package main

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"termlings/cmd/finance/internal/stripe"
	"termlings/lib/app/service"
	"termlings/lib/proto/httpretry"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
)

const (
	day = 24 * time.Hour
	// Stripe keeps events for 30 days, and a refund can fail for about as long.
	eventsReach, refundsSettle = 25 * day, 45 * day
	// overlap allows for clocks that differ.
	overlap = time.Hour
)

// books are all records of the account, or those that a sync has fetched.
type books struct {
	customers     []customer
	subscriptions []subscription
	invoices      []invoice
	refunds       []refund
}

func connect(run *service.Run) (c *stripe.Client, err error) {
	c = &stripe.Client{Version: cmp.Or(run.Env.Get("STRIPE_API_VERSION"), stripe.Version)}
	if c.Key, err = service.Need(run.Env, "STRIPE_API_KEY", "to read figures from Stripe"); err != nil {
		return nil, err
	}
	c.HTTP, c.Progress = run.Client("Stripe", c.Key), func(list string, count int) { run.Progress("%s: %d", list, count) }
	c.BaseURL, err = service.BaseURL(run.Env, "STRIPE_BASE_URL", "https://api.stripe.com")
	return c, err
}

// A harvest is all that one sync has fetched.
type harvest struct {
	books
	complete bool // whatever it lacks is gone
	balance  stripe.Balance
	// doubts has, for each reason to doubt MRR, the subscriptions that it concerns.
	doubts map[string][]string
}

// resume is what must still hold for a sync to fetch only what has changed.
type resume struct {
	// Source is a hash of the address and key.
	Source string `json:"source"`
	// Files counts the stored records, since one that was removed would stay missing.
	Files int   `json:"files"`
	At    int64 `json:"at" jsonx:"truncate"`
}

// changesSince returns the time of the sync to go on from, or zero for none.
func changesSince(run *service.Run, source string) (since time.Time, err error) {
	var last resume
	files := 0
	err = cmp.Or(run.Resume(&last), run.Read(func(s *service.Store) error {
		for _, folder := range []string{"customers", "subscriptions", "invoices", "refunds"} {
			names, err := disk.Files(s.Path(folder), ".json")
			files += len(names)
			if err != nil {
				return err
			}
		}
		return nil
	}))
	since = time.UnixMilli(last.At)
	if last.Source != source || last.Files != files || run.Now.Sub(since) > eventsReach || since.After(run.Now) {
		return time.Time{}, err
	}
	return since, err
}

func sync(run *service.Run) error {
	client, err := connect(run)
	if err != nil {
		return err
	}
	source := fmt.Sprintf("%.8x", sha256.Sum256([]byte(client.BaseURL+" "+client.Key)))
	since, err := changesSince(run, source)
	if err != nil {
		return err
	}
	var h harvest
	if err := client.Get(run, "balance", nil, &h.balance); httpretry.Status(err) == http.StatusUnauthorized {
		return diag.Hint(err, "ask for another with: termlings request env STRIPE_API_KEY --replace")
	} else if err != nil {
		return err
	}
	err = h.fetch(run, client, since)
	if httpretry.Status(err) == http.StatusForbidden && !since.IsZero() { // a restricted key may not read events
		err = h.fetch(run, client, time.Time{})
	}
	if err != nil {
		return err
	}
	return run.Save(func(s *service.Store) (service.Result, error) { return h.stage(run, s, source) })
}

// fetch reads all subscriptions, and of the rest what is new or changed since
// that time, or all if it is zero.
func (h *harvest) fetch(run *service.Run, c *stripe.Client, since time.Time) error {
	created := func(margin time.Duration) url.Values {
		if since.IsZero() {
			return nil
		}
		return url.Values{"created[gte]": {fmt.Sprint(since.Add(-margin).Unix())}}
	}
	customers, err := stripe.List[stripe.Customer](run, c, "customers", created(overlap))
	if err != nil {
		return err
	}
	invoices, err := stripe.List[stripe.Invoice](run, c, "invoices", created(overlap))
	if err == nil && !since.IsZero() {
		from := since.Add(-overlap).Unix()
		if customers, err = stripe.Changed(run, c, "customer", from, customers, func(b stripe.Base) stripe.Customer { return stripe.Customer{Base: b} }); err == nil {
			invoices, err = stripe.Changed(run, c, "invoice", from, invoices, func(b stripe.Base) stripe.Invoice { return stripe.Invoice{Base: b} })
		}
	}
	if err != nil {
		return err
	}
	refunds, err := stripe.List[stripe.Refund](run, c, "refunds", created(refundsSettle))
	if err != nil {
		return err
	}
	subscriptions, err := c.Subscriptions(run)
	h.complete = since.IsZero()
	h.doubts = map[string][]string{}
	h.books = books{convert(customers, newCustomer), convert(subscriptions, func(s stripe.Subscription) subscription {
		monthly, doubts := stripe.MRR(s)
		for _, doubt := range slices.Compact(doubts) {
			if counts(s.Status) {
				h.doubts[doubt] = append(h.doubts[doubt], s.ID)
			}
		}
		return newSubscription(s, monthly)
	}), convert(invoices, newInvoice), convert(refunds, newRefund)}
	return err
}

func (h harvest) warnings() []string {
	return convert(slices.Sorted(maps.Keys(h.doubts)), func(doubt string) string {
		ids := h.doubts[doubt]
		if len(ids) > 1 {
			return fmt.Sprintf("the MRR of %s and %d more %s", ids[0], len(ids)-1, doubt)
		}
		return fmt.Sprintf("the MRR of %s %s", ids[0], doubt)
	})
}

func convert[From, To any](list []From, each func(From) To) (converted []To) {
	for _, item := range list {
		converted = append(converted, each(item))
	}
	return converted
}

// merge stages what was fetched, adds the folder's size to files, and returns what
// the account still has. follow, if any, is given each record that is replaced.
func merge[T any, P interface {
	service.RecordPointer[T]
	common() *object
}](s *service.Store, folder string, fetched []T, complete bool, files *int, follow func(stored, next *T)) []T {
	isDeleted, gone := func(item T) bool { return P(&item).common().Status == deleted }, map[string]bool{}
	for _, item := range fetched {
		gone[P(&item).common().ID] = isDeleted(item)
	}
	all := service.Merge[T, P](s, folder, slices.DeleteFunc(fetched, isDeleted), func(stored, next *T) {
		if o := P(stored).common(); next == nil && (complete || gone[o.ID]) {
			o.Status = deleted
		} else if next != nil && follow != nil {
			follow(stored, next)
		}
	})
	*files += len(all)
	return slices.DeleteFunc(all, isDeleted)
}

func (h harvest) stage(run *service.Run, s *service.Store, source string) (service.Result, error) {
	next := resume{Source: source, At: run.Now.UnixMilli()}
	all := books{
		merge(s, "customers", h.customers, h.complete, &next.Files, nil),
		merge(s, "subscriptions", h.subscriptions, true, &next.Files, func(stored, fetched *subscription) { fetched.follow(*stored, next.At) }),
		merge(s, "invoices", h.invoices, h.complete, &next.Files, nil),
		merge(s, "refunds", h.refunds, h.complete, &next.Files, nil),
	}
	accounts, err := readAccounts(s)
	a := &accounts[0]
	a.MarkSynced(run)
	a.Livemode = &h.balance.Livemode
	if len(h.balance.Available) > 0 {
		a.Currency = h.balance.Available[0].Currency
	}
	s.Stage(accountsFile, accounts)
	r := all.report(*a, run.Header(service.Subject{AccountID: a.ID, AccountName: a.Name}, time.UTC))
	r.Warnings = h.warnings()
	r.TestMode = !h.balance.Livemode
	service.StageSnapshot(s, r.Current)
	return service.Result{Account: a, Report: &r, Resume: next, Print: r.print, Counts: map[string]int{
		"customers": len(all.customers), "subscriptions": len(all.subscriptions), "invoices": len(all.invoices), "refunds": len(all.refunds)}}, err
}
