package stripe

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"

	"termlings/lib/proto/httpretry"
)

// Subscriptions returns all subscriptions, with all that [MRR] needs filled in.
func (c *Client) Subscriptions(ctx context.Context) ([]Subscription, error) {
	c.prices, c.coupons = map[string]Price{}, map[string]Coupon{}
	expand := []string{"data.customer", "data.discounts", "data.items.data.discounts"}
	if c.Version >= "2025-09-30" { // since when a discount only names its coupon
		expand[1] = "data.discounts.source.coupon"
	}
	all, err := List[Subscription](ctx, c, "subscriptions", url.Values{"status": {"all"}, "expand[]": expand})
	for i := 0; i < len(all) && err == nil; i++ {
		err = c.complete(ctx, &all[i])
	}
	return all, err
}

func (c *Client) complete(ctx context.Context, s *Subscription) (err error) {
	if s.Items.HasMore {
		if s.Items.Data, err = List[Item](ctx, c, "subscription_items", url.Values{"subscription": {s.ID}, "expand[]": {"data.discounts"}}); err != nil {
			return err
		}
	}
	if customer := s.Customer.Value; len(s.Discounts) == 0 && customer != nil && customer.Discount != nil {
		s.Discounts = []Ref[Discount]{{Value: customer.Discount}}
	}
	discounts := slices.Clone(s.Discounts)
	for i := range s.Items.Data {
		item := &s.Items.Data[i]
		discounts = append(discounts, item.Discounts...)
		if item.Price, err = c.priceIn(ctx, item.Price, s.Currency); err != nil {
			return err
		}
	}
	for _, discount := range discounts {
		if discount.Value != nil {
			if err := c.fillCoupon(ctx, discount.Value); err != nil {
				return err
			}
		}
	}
	return nil
}

// priceIn fetches tiers and other currencies, which a list leaves out.
func (c *Client) priceIn(ctx context.Context, p Price, currency string) (Price, error) {
	var expand []string
	switch other := currency != "" && currency != p.Currency; {
	case other && p.TiersMode != "":
		expand = []string{"currency_options", "currency_options." + currency + ".tiers"}
	case other:
		expand = []string{"currency_options"}
	case p.TiersMode != "":
		expand = []string{"tiers"}
	default:
		return p, nil
	}
	full, known := c.prices[p.ID+" "+currency]
	if !known {
		err := c.Get(ctx, "prices/"+url.PathEscape(p.ID), url.Values{"expand[]": expand}, &full)
		if httpretry.Status(err) == http.StatusBadRequest { // an expansion that is refused becomes a doubt of MRR's
			full = p
		} else if err != nil {
			return p, err
		}
		if rate, offered := full.CurrencyOptions[currency]; offered && currency != p.Currency {
			full.Rate, full.Currency = rate, currency
		}
		c.prices[p.ID+" "+currency] = full
	}
	return full, nil
}

// fillCoupon sets d.Coupon. A deleted coupon cannot be fetched, but goes on
// working, so then the copy in the discount has to do.
func (c *Client) fillCoupon(ctx context.Context, d *Discount) error {
	d.Coupon = cmp.Or(d.Source.Coupon, d.Coupon)
	coupon, known := c.coupons[d.Coupon.ID]
	if !known && d.Coupon.ID != "" {
		err := c.Get(ctx, "coupons/"+url.PathEscape(d.Coupon.ID), url.Values{"expand[]": {"applies_to", "currency_options"}}, &coupon)
		if err != nil && httpretry.Status(err) != http.StatusNotFound {
			return err
		}
		c.coupons[d.Coupon.ID] = coupon
	}
	if coupon.Duration != "" {
		d.Coupon.Value = &coupon
	}
	return nil
}
