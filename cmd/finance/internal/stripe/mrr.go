package stripe

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
)

// A line is what one item adds to each invoice. Sums are exact until the end.
type line struct {
	Item
	amount *big.Rat
}

// MRR returns what each price of a subscription brings in a month, in its
// currency's smallest unit, whatever its status. Each doubt, which goes on from
// "its MRR", names something that Stripe did not give.
func MRR(s Subscription) (byPrice map[string]int64, doubts []string) {
	return monthly(s, func(c *Coupon) bool { return c.Duration == "forever" })
}

// PassingDiscount returns what the coupons that will run out take off a month.
// Stripe leaves that in MRR.
func PassingDiscount(s Subscription) (amount int64) {
	lasting, _ := MRR(s)
	charged, _ := monthly(s, func(*Coupon) bool { return true })
	for price := range lasting {
		amount += lasting[price] - charged[price]
	}
	return amount
}

func monthly(s Subscription, applies func(*Coupon) bool) (byPrice map[string]int64, doubts []string) {
	var lines []line
	for _, item := range s.Items.Data {
		switch price := item.Price; {
		case price.Recurring.UsageType == "metered":
		case perMonth(price) == nil, price.Currency != s.Currency, price.TiersMode != "" && len(price.Tiers) == 0:
			doubts = append(doubts, fmt.Sprintf("leaves out the price %s, whose monthly amount in %s is not known", price.ID, s.Currency))
		default:
			lines = append(lines, line{item, charge(item)})
			if s.AutomaticTax.Enabled && price.TaxBehavior == "inclusive" {
				doubts = append(doubts, "includes the tax that Stripe Tax takes out of the price")
			}
			doubts = append(doubts, discount(lines[len(lines)-1:], item.Discounts, s.Currency, applies)...)
		}
	}
	doubts = append(doubts, discount(lines, s.Discounts, s.Currency, applies)...)
	byPrice = map[string]int64{}
	total, counted := new(big.Rat), int64(0)
	for _, l := range lines {
		rates, withTax := l.TaxRates, whole(100)
		if len(rates) == 0 {
			rates = s.TaxRates
		}
		for _, rate := range rates {
			if rate.Inclusive {
				withTax.Add(withTax, decimal(string(rate.Percentage), 0))
			}
		}
		// Rounding the running total keeps the parts equal to the whole.
		total.Add(total, product(l.amount, perMonth(l.Price), whole(100), withTax.Inv(withTax)))
		byPrice[l.Price.ID] += round(total) - counted
		counted = round(total)
	}
	return byPrice, doubts
}

// perMonth returns how many invoices a month has, or nil.
func perMonth(p Price) *big.Rat {
	perYear, known := map[string]int64{"day": 365, "week": 52, "month": 12, "year": 1}[p.Recurring.Interval]
	if !known {
		return nil
	}
	return big.NewRat(perYear, 12*max(p.Recurring.IntervalCount, 1))
}

func charge(item Item) *big.Rat {
	price, quantity := item.Price, int64(1)
	if item.Quantity != nil {
		quantity = *item.Quantity
	}
	if by := price.Transform.DivideBy; by > 0 && price.Transform.Round == "up" {
		quantity = (quantity + by - 1) / by
	} else if by > 0 {
		quantity /= by
	}
	if price.TiersMode == "" {
		return price.cost(quantity)
	}
	total, below := new(big.Rat), int64(0)
	for _, tier := range price.Tiers {
		if reached := tier.UpTo == 0 || quantity <= tier.UpTo; reached && price.TiersMode == "volume" {
			return tier.cost(quantity)
		} else if reached {
			return total.Add(total, tier.cost(quantity-below))
		}
		total.Add(total, tier.cost(tier.UpTo-below))
		below = tier.UpTo
	}
	return total
}

func (r Rate) cost(units int64) *big.Rat {
	cost := product(decimal(r.UnitDecimal, r.UnitAmount), whole(units))
	return cost.Add(cost, decimal(r.FlatDecimal, r.FlatAmount))
}

// discount takes off the coupons that apply, in order. A fixed amount comes
// off each invoice, shared among the lines that it covers.
func discount(lines []line, discounts []Ref[Discount], currency string, applies func(*Coupon) bool) (doubts []string) {
	for _, d := range discounts {
		if d.Value == nil || d.Value.Coupon.Value == nil {
			doubts = append(doubts, "ignores a discount whose coupon cannot be read")
			continue
		}
		coupon, subtotal := d.Value.Coupon.Value, new(big.Rat)
		covered := slices.DeleteFunc(slices.Clone(lines), func(l line) bool {
			return len(coupon.AppliesTo.Products) > 0 && !slices.Contains(coupon.AppliesTo.Products, l.Price.Product.ID)
		})
		for _, l := range covered {
			subtotal.Add(subtotal, l.amount)
		}
		if !applies(coupon) || subtotal.Sign() == 0 {
			continue
		}
		off := product(subtotal, decimal(string(coupon.PercentOff), 0), big.NewRat(1, 100))
		if option, offered := coupon.CurrencyOptions[currency]; coupon.PercentOff == "" && offered {
			off = whole(option.AmountOff)
		} else if coupon.PercentOff == "" && cmp.Or(coupon.Currency, currency) == currency {
			off = whole(coupon.AmountOff)
		} else if coupon.PercentOff == "" {
			doubts = append(doubts, fmt.Sprintf("ignores the coupon %s, whose amount in %s is not known", coupon.ID, currency))
		}
		if off.Cmp(subtotal) > 0 {
			off = subtotal
		}
		kept := product(new(big.Rat).Sub(subtotal, off), new(big.Rat).Inv(subtotal))
		for _, l := range covered {
			l.amount.Mul(l.amount, kept)
		}
	}
	return doubts
}

func whole(n int64) *big.Rat { return big.NewRat(n, 1) }

func decimal(digits string, otherwise int64) *big.Rat {
	if r, ok := new(big.Rat).SetString(digits); ok {
		return r
	}
	return whole(otherwise)
}

func product(factors ...*big.Rat) *big.Rat {
	result := whole(1)
	for _, factor := range factors {
		result.Mul(result, factor)
	}
	return result
}

// round takes a half upwards.
func round(r *big.Rat) int64 {
	raised := new(big.Rat).Add(r, big.NewRat(1, 2))
	return new(big.Int).Div(raised.Num(), raised.Denom()).Int64()
}

// Decimals returns how many digits of an amount are a fraction of the currency.
// ISK and UGX have no such coins, yet Stripe gives them two.
func Decimals(currency string) int {
	switch currency {
	case "bif", "clp", "djf", "gnf", "jpy", "kmf", "krw", "mga", "pyg", "rwf", "vnd", "vuv", "xaf", "xof", "xpf":
		return 0
	case "bhd", "jod", "kwd", "omr", "tnd":
		return 3
	}
	return 2
}
