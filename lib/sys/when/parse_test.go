package when

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"termlings/lib/sys/diag"
)

func zone(t *testing.T, name string) *time.Location {
	t.Helper()
	z, err := Zone(name)
	if err != nil {
		t.Fatal(err)
	}
	return z
}

// wednesday is 3 March 2027, 10:30 in New York.
func wednesday(t *testing.T) time.Time {
	return time.Date(2027, 3, 3, 10, 30, 0, 0, zone(t, "America/New_York"))
}

func TestParse(t *testing.T) {
	for want, forms := range map[string][]string{
		"2027-03-05T09:00:00-05:00 America/New_York": {"2027-03-05 09:00", "2027-03-05T09:00", "2027-3-5 9:00", "2027/03/05 9am", " 2027-03-05\u00a09:00\u202fAM ",
			"5 March 2027 9:00", "March 5, 2027 at 9 a.m.", "5th of mar 9:00", "5. Mar. 2027 09:00:00", "05-Mar-2027 9:00", "fri 9:00", "9am on Friday",
			"2027-03-05T09:00-05:00", "2027-03-05 09:00 -0500", "1804255200000", "+1d22h30m"},
		"2027-03-05T09:00:00Z UTC":                   {"2027-03-05T09:00:00.000Z", "Fri, 05 Mar 2027 09:00:00 GMT", "Fri Mar  5 09:00:00 UTC 2027", "2027-03-05 09:00+00:00"},
		"2027-03-05T09:00:00+05:30 UTC+0530":         {"2027-03-05T09:00+05:30", "2027-03-05 9:00 UTC+5:30"},
		"2027-03-05T09:00:00+01:00 Europe/Oslo":      {"fri 9:00 Europe/Oslo", "2027-03-05T09:00+01:00[Europe/Oslo]"},
		"2027-03-04T09:00:00-05:00 America/New_York": {"tomorrow 9:00", "9:00", "Tomorrow at 9AM"},
		"2027-03-03T12:30:00-05:00 America/New_York": {"+2h", "in 2 hours", "+120m", "12:30", "today 12:30pm", "wed 12:30"},
		"2027-03-03T10:30:00-05:00 America/New_York": {"now"},
		"2027-03-01T10:30:00-05:00 America/New_York": {"-2d", "2 days ago"},
		"2027-03-17T10:30:00-04:00 America/New_York": {"+2w", "+14d"},
		"2027-03-10T00:00:00-05:00 America/New_York": {"wed", "next wednesday", "2027-03-10"},
		"2027-03-25T12:00:00-04:00 America/New_York": {"25/03/2027 noon", "3/25/2027 12pm", "25.03.2027 12:00"},
		"2027-08-03T10:30:00-04:00 America/New_York": {"+5mo"},
		"2027-08-01T00:00:00-04:00 America/New_York": {"1st August", "01-August-2027"},
		"2028-02-29T00:00:00-05:00 America/New_York": {"29 feb"},
		"2027-11-07T01:30:00-05:00 America/New_York": {"2027-11-07 01:30 -05:00"},
		"2027-09-05T01:00:00-03:00 America/Santiago": {"2027-09-05 America/Santiago"}, // that day has no 0:00
	} {
		for _, form := range forms {
			got, err := Parse(form, wednesday(t))
			if shown := got.Format(time.RFC3339) + " " + got.Location().String(); err != nil || shown != want {
				t.Errorf("%q gives %s (%v), not %s", form, shown, err, want)
			}
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for form, want := range map[string]string{
		"03/05/2027":                         "write 2027-05-03 for 3 May, or 2027-03-05 for 5 March",
		"03/05/27":                           "ambiguous without a four-digit year",
		"tomorrow 9:00 IST":                  `the zone "IST" is ambiguous`,
		"next friday":                        "write 2027-03-05 or 2027-03-12",
		"friday midnight":                    "midnight is ambiguous",
		"2027-03-14 02:30":                   "skip 2027-03-14 02:30",
		"2027-11-07 01:30":                   "write '2027-11-07 01:30 -04:00' or '2027-11-07 01:30 -05:00'",
		"2027-02-30":                         "no such day",
		"2027-13-01":                         "no such day",
		"2027-03-05 25:00":                   "not a time of day",
		"mon 2027-03-05":                     "is a Friday",
		"9:00 10:00":                         "already said",
		"tomorrow 9":                         "does not name one day",
		"9":                                  "neither",
		"UTC":                                "neither",
		"9:00 Mars/Olympus":                  "unknown time zone",
		"2027-03-05T09:00+03:00 Europe/Oslo": "does not have that offset",
		"soon":                               `"soon" is not`,
		"+2x":                                "is not",
		"+99999y":                            "year",
		" ":                                  "empty",
		strings.Repeat("9", 300):             "limit of 200 bytes",
	} {
		got, err := Parse(form, wednesday(t))
		if err == nil || !strings.Contains(err.Error()+diag.HintOf(err), want) {
			t.Errorf("%q gives %v, %v (%s), not %q", form, got, err, diag.HintOf(err), want)
		}
	}
}

func TestDeadlineAndEnd(t *testing.T) {
	now := wednesday(t)
	start, _ := Parse("2027-06-01 09:00 Asia/Kolkata", now)
	check := func(want string) func(time.Time, error) {
		return func(got time.Time, err error) {
			if err != nil || got.Format(time.RFC3339) != want {
				t.Errorf("got %v (%v), not %s", got, err, want)
			}
		}
	}
	check("2027-03-03T23:59:00-05:00")(Deadline("wed", now))
	check("2027-03-05T09:00:00-05:00")(Deadline("fri 9:00", now))
	check("2027-06-01T09:45:00+05:30")(End("9:45", now, start))
	check("2027-06-02T08:00:00+05:30")(End("2027-06-02 8:00", now, start))
}

func TestZoneNamesReadBack(t *testing.T) {
	t.Setenv("TZ", ":/usr/share/zoneinfo/Asia/Kolkata")
	for name, want := range map[string]string{"": "Asia/Kolkata", "utc": "UTC", "-08:00": "UTC-0800", "UTC-0800": "UTC-0800"} {
		if got := zone(t, name).String(); got != want {
			t.Errorf("%q gives %s, not %s", name, got, want)
		}
	}
	if got := zone(t, "america/new_york").String(); !strings.EqualFold(got, "America/New_York") {
		t.Errorf("got %s", got)
	}
}

func TestWhatIsPrintedParsesBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		want := time.Unix(random.Int64N(4e9)+1e8, 0).In(zone(t, places[random.IntN(len(places))]))
		for _, layout := range []string{time.RFC3339, time.RFC1123Z, "January 2, 2006 3:04:05 PM -07:00"} {
			if got, err := Parse(want.Format(layout), wednesday(t)); err != nil || !got.Equal(want) {
				t.Fatalf("%s gives %v (%v)", want.Format(layout), got, err)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"2027-03-05T09:00:00.5+01:00[Europe/Oslo]", "next fri 9 pm", "+1mo2d", "5th of March", "+", "- ago", "1t1", "9:00-"} {
		f.Add(seed)
	}
	now := time.Date(2027, 3, 3, 10, 30, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, s string) {
		if got, err := Parse(s, now); err == nil {
			if again, err := Parse(got.Format(time.RFC3339Nano), now); err == nil && got.Year() > 1972 && !again.Equal(got) {
				t.Errorf("%q gives %v, which reads back as %v", s, got, again)
			}
		}
	})
}
