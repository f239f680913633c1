package stripe

import "encoding/json"

// Base is what all objects have. Their times are in seconds.
type Base struct {
	ID       string `json:"id"`
	Object   string `json:"object"`
	Created  int64  `json:"created"`
	Currency string `json:"currency"`
	Deleted  bool   `json:"deleted"`
}

func (b Base) Key() string { return b.ID }

// A Ref is a field that holds an id, or once expanded the object.
type Ref[T any] struct {
	ID    string
	Value *T
}

func (r *Ref[T]) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, &r.ID)
	}
	var base Base
	if err := json.Unmarshal(data, &base); err != nil {
		return err
	}
	r.ID = base.ID
	return json.Unmarshal(data, &r.Value)
}

type Page[T any] struct {
	Object  string `json:"object"`
	Data    []T    `json:"data"`
	HasMore bool   `json:"has_more"`
}

type Balance struct {
	Available []Base `json:"available"`
	Livemode  bool   `json:"livemode"`
}

type event struct {
	Base
	Data struct {
		Object Base `json:"object"`
	} `json:"data"`
}

type Customer struct {
	Base
	Email    string    `json:"email"`
	Name     string    `json:"name"`
	Discount *Discount `json:"discount"`
}

type Invoice struct {
	Base
	Customer     Ref[Base] `json:"customer"`
	Subscription Ref[Base] `json:"subscription"`
	Parent       struct {
		Details struct {
			Subscription Ref[Base] `json:"subscription"`
		} `json:"subscription_details"`
	} `json:"parent"`
	Status          string `json:"status"`
	AmountDue       int64  `json:"amount_due"`
	AmountPaid      int64  `json:"amount_paid"`
	AmountRemaining int64  `json:"amount_remaining"`
	Transitions     struct {
		PaidAt int64 `json:"paid_at"`
	} `json:"status_transitions"`
}

type Refund struct {
	Base
	Charge        Ref[Base] `json:"charge"`
	PaymentIntent Ref[Base] `json:"payment_intent"`
	Amount        int64     `json:"amount"`
	Reason        string    `json:"reason"`
	Status        string    `json:"status"`
}

type Period struct {
	PeriodStart int64 `json:"current_period_start"`
	PeriodEnd   int64 `json:"current_period_end"`
}

type Subscription struct {
	Base
	Period
	Customer   Ref[Customer]   `json:"customer"`
	Status     string          `json:"status"`
	Items      Page[Item]      `json:"items"`
	Discounts  []Ref[Discount] `json:"discounts"`
	TaxRates   []TaxRate       `json:"default_tax_rates"`
	StartDate  int64           `json:"start_date"`
	TrialEnd   int64           `json:"trial_end"`
	CancelAt   int64           `json:"cancel_at"`
	CanceledAt int64           `json:"canceled_at"`
	EndedAt    int64           `json:"ended_at"`

	CancelAtPeriodEnd bool `json:"cancel_at_period_end"`
	// PauseCollection leaves the status active, though no invoice is collected.
	PauseCollection *struct{} `json:"pause_collection"`

	AutomaticTax struct {
		Enabled bool `json:"enabled"`
	} `json:"automatic_tax"`
}

type Item struct {
	Base
	Period
	Price     Price           `json:"price"`
	Quantity  *int64          `json:"quantity"`
	Discounts []Ref[Discount] `json:"discounts"`
	TaxRates  []TaxRate       `json:"tax_rates"`
}

type TaxRate struct {
	Inclusive  bool        `json:"inclusive"`
	Percentage json.Number `json:"percentage"`
}

type Price struct {
	Base
	Rate
	Product   Ref[Base] `json:"product"`
	TiersMode string    `json:"tiers_mode"`
	Recurring struct {
		Interval      string `json:"interval"`
		IntervalCount int64  `json:"interval_count"`
		UsageType     string `json:"usage_type"`
	} `json:"recurring"`
	Transform struct {
		DivideBy int64  `json:"divide_by"`
		Round    string `json:"round"`
	} `json:"transform_quantity"`
	CurrencyOptions map[string]Rate `json:"currency_options"`
}

// A Rate is what a price, or one of its tiers, costs in one currency.
type Rate struct {
	UnitAmount  int64  `json:"unit_amount"`
	UnitDecimal string `json:"unit_amount_decimal"`
	FlatAmount  int64  `json:"flat_amount"`
	FlatDecimal string `json:"flat_amount_decimal"`
	UpTo        int64  `json:"up_to"` // 0 for the last tier
	Tiers       []Rate `json:"tiers"`
	TaxBehavior string `json:"tax_behavior"`
}

type Discount struct {
	Coupon Ref[Coupon] `json:"coupon"`
	Source struct {
		Coupon Ref[Coupon] `json:"coupon"`
	} `json:"source"`
}

type Coupon struct {
	Base
	Duration   string      `json:"duration"`
	PercentOff json.Number `json:"percent_off"`
	AmountOff  int64       `json:"amount_off"`
	AppliesTo  struct {
		Products []string `json:"products"`
	} `json:"applies_to"`
	CurrencyOptions map[string]struct {
		AmountOff int64 `json:"amount_off"`
	} `json:"currency_options"`
}
