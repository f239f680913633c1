package main

import (
	"cmp"

	"termlings/cmd/finance/internal/stripe"
	"termlings/lib/app/service"
)

const (
	app      = "finance"
	provider = "stripe"
	// deleted is the status of what the account no longer has. It counts for nothing.
	deleted = "deleted"
)

// object is what every stored record has. Amounts are Stripe's own integers.
type object struct {
	service.Record
	Currency string `json:"currency,omitempty"`
}

func (o *object) common() *object { return o }

type customer struct {
	object
	ProviderID string `json:"providerCustomerId"`
	Email      string `json:"email,omitempty"`
	Name       string `json:"name,omitempty"`
}

type subscription struct {
	object
	ProviderID string `json:"providerSubscriptionId"`
	CustomerID string `json:"customerId,omitempty"`
	// Plan, Interval and Amount are those of one unit of the first item.
	Plan        string `json:"plan"`
	Interval    string `json:"interval"`
	Amount      int64  `json:"amount" jsonx:"truncate"`
	StartedAt   int64  `json:"startedAt" jsonx:"truncate"`
	PeriodStart int64  `json:"currentPeriodStart" jsonx:"truncate"`
	PeriodEnd   int64  `json:"currentPeriodEnd" jsonx:"truncate"`
	CancelAt    *int64 `json:"cancelAt" jsonx:"truncate"`
	CanceledAt  *int64 `json:"canceledAt" jsonx:"truncate"`
	EndedAt     int64  `json:"endedAt,omitempty" jsonx:"truncate"`
	TrialEnd    int64  `json:"trialEnd,omitempty" jsonx:"truncate"`
	// CancelAtPeriodEnd and CollectionPaused are Stripe's, and leave the status active.
	CancelAtPeriodEnd bool `json:"cancelAtPeriodEnd,omitempty"`
	CollectionPaused  bool `json:"collectionPaused,omitempty"`
	// Discount is what coupons that will run out take off a month.
	Discount int64 `json:"monthlyDiscount,omitempty"`
	// Monthly is what each price brings in while the subscription counts.
	Monthly map[string]int64 `json:"monthlyByPlan,omitempty"`
	// Earlier is what syncs saw before it changed, which Stripe does not keep.
	Earlier []spell `json:"earlier,omitempty"`
}

type invoice struct {
	object
	ProviderID      string `json:"providerInvoiceId"`
	CustomerID      string `json:"customerId,omitempty"`
	SubscriptionID  string `json:"subscriptionId,omitempty"`
	AmountDue       int64  `json:"amountDue" jsonx:"truncate"`
	AmountPaid      int64  `json:"amountPaid" jsonx:"truncate"`
	AmountRemaining int64  `json:"amountRemaining" jsonx:"truncate"`
	PaidAt          int64  `json:"paidAt,omitempty" jsonx:"truncate"`
}

type refund struct {
	object
	ProviderID      string `json:"providerRefundId"`
	ChargeID        string `json:"chargeId,omitempty"`
	PaymentIntentID string `json:"paymentIntentId,omitempty"`
	Amount          int64  `json:"amount" jsonx:"truncate"`
	Reason          string `json:"reason,omitempty"`
}

func storedID(prefix, id string) string {
	if id == "" {
		return ""
	}
	return prefix + "_stripe_" + id
}

func newObject(prefix string, b stripe.Base, status string, latest int64) object {
	if b.Deleted {
		status = deleted
	}
	return object{service.Record{ID: storedID(prefix, b.ID), Provider: provider, Status: status, CreatedAt: b.Created * 1000, UpdatedAt: max(b.Created, latest) * 1000}, b.Currency}
}

func newCustomer(c stripe.Customer) customer {
	return customer{object: newObject("cus", c.Base, "active", 0), ProviderID: c.ID, Email: c.Email, Name: c.Name}
}

func newSubscription(s stripe.Subscription, monthly map[string]int64) subscription {
	var first stripe.Item
	if len(s.Items.Data) > 0 {
		first = s.Items.Data[0]
	}
	period := cmp.Or(s.Period, first.Period)
	orNull := func(seconds int64) *int64 {
		if ms := seconds * 1000; ms != 0 {
			return &ms
		}
		return nil
	}
	return subscription{
		object: newObject("sub", s.Base, s.Status, max(period.PeriodEnd, s.CanceledAt)), ProviderID: s.ID, CustomerID: storedID("cus", s.Customer.ID),
		Plan: first.Price.ID, Interval: cmp.Or(first.Price.Recurring.Interval, "unknown"), Amount: first.Price.UnitAmount,
		StartedAt: cmp.Or(s.StartDate, s.Created) * 1000, PeriodStart: period.PeriodStart * 1000, PeriodEnd: period.PeriodEnd * 1000,
		CancelAt: orNull(s.CancelAt), CanceledAt: orNull(s.CanceledAt), EndedAt: s.EndedAt * 1000, TrialEnd: s.TrialEnd * 1000, Monthly: monthly,
		CancelAtPeriodEnd: s.CancelAtPeriodEnd, CollectionPaused: s.PauseCollection != nil, Discount: stripe.PassingDiscount(s),
	}
}

func newInvoice(i stripe.Invoice) invoice {
	return invoice{
		object: newObject("inv", i.Base, i.Status, i.Transitions.PaidAt), ProviderID: i.ID, CustomerID: storedID("cus", i.Customer.ID),
		SubscriptionID: storedID("sub", cmp.Or(i.Parent.Details.Subscription.ID, i.Subscription.ID)),
		AmountDue:      i.AmountDue, AmountPaid: i.AmountPaid, AmountRemaining: i.AmountRemaining, PaidAt: i.Transitions.PaidAt * 1000,
	}
}

func newRefund(r stripe.Refund) refund {
	return refund{object: newObject("rf", r.Base, r.Status, 0), ProviderID: r.ID, ChargeID: r.Charge.ID, PaymentIntentID: r.PaymentIntent.ID, Amount: r.Amount, Reason: r.Reason}
}

type account struct {
	service.Account
	Currency string `json:"currency"`
	Livemode *bool  `json:"livemode,omitempty"`
}
