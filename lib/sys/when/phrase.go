package when

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/diag"
)

// A phrase is what the words of a typed time say, in any order. Nil and zero
// stand for what they leave out.
type phrase struct {
	year, month, day int
	daysAhead        *int
	weekday          *time.Weekday
	next             bool
	clock            *time.Duration
	zone             *time.Location
	offset           *int

	repeats bool // some part was given twice
}

func put[T comparable](p *phrase, field *T, value T) {
	var unset T
	p.repeats = p.repeats || *field != unset
	*field = value
}

func (p *phrase) read(words []string) error {
	for i := 0; i < len(words); i++ {
		word := words[i]
		if i+1 < len(words) && isHalfOfDay(words[i+1]) {
			word, i = word+words[i+1], i+1
		}
		if err := p.readWord(word); err != nil {
			return err
		}
		if p.repeats {
			return fmt.Errorf("%q says what was already said", word)
		}
	}
	return nil
}

func isHalfOfDay(word string) bool {
	return slices.Contains([]string{"am", "pm", "a.m.", "p.m."}, strings.ToLower(word))
}

func (p *phrase) readWord(word string) error {
	lower := strings.ToLower(word)
	if lower[0] >= '0' && lower[0] <= '9' {
		return p.readDigits(lower)
	}
	weekday, isWeekday := weekdayNamed(lower)
	seconds, isOffset := offset(lower)
	switch ahead := slices.Index([]string{"yesterday", "today", "tomorrow"}, lower) - 1; {
	case lower == "at" || lower == "on" || lower == "of" || lower == "this":
	case lower == "next":
		p.next = true
	case lower == "noon":
		return p.readClock("12:00")
	case lower == "midnight":
		return diag.Hint(errors.New("midnight is ambiguous"), "write 0:00 for the start of the day or 23:59 for its end")
	case ahead >= -1:
		put(p, &p.daysAhead, &ahead)
	case isWeekday:
		put(p, &p.weekday, &weekday)
	case monthNamed(lower) != 0:
		put(p, &p.month, monthNamed(lower))
	case isOffset:
		put(p, &p.offset, &seconds)
	default:
		zone, err := Zone(word)
		if err != nil && !strings.Contains(word, "/") && (!isAbbreviation(lower) || p.clock == nil) {
			return errUnknown(word)
		}
		put(p, &p.zone, zone)
		return err
	}
	return nil
}

func errUnknown(word string) error { return fmt.Errorf("%q is not a day, a time or a zone", word) }

// abbreviates reports whether word is at least three letters from name's start.
func abbreviates(word, name string) bool {
	word = strings.TrimSuffix(word, ".")
	return len(word) >= 3 && strings.HasPrefix(strings.ToLower(name), word)
}

func weekdayNamed(lower string) (time.Weekday, bool) {
	for weekday := time.Sunday; weekday <= time.Saturday; weekday++ {
		if abbreviates(lower, weekday.String()) {
			return weekday, true
		}
	}
	return 0, false
}

func monthNamed(lower string) int {
	for month := time.January; month <= time.December; month++ {
		if abbreviates(lower, month.String()) {
			return int(month)
		}
	}
	return 0
}

func (p *phrase) readDigits(word string) error {
	if date, clock, joined := strings.Cut(word, "t"); joined && len(date) >= len("2006-1-2") && clock != "" && number(clock[:1]) >= 0 {
		if err := p.readDate(date); err != nil {
			return err
		}
		return p.readClock(clock)
	}
	ordinal := word
	for _, suffix := range []string{".", "st", "nd", "rd", "th"} {
		ordinal = strings.TrimSuffix(ordinal, suffix)
	}
	switch n := number(ordinal); {
	case strings.Contains(word, ":") || isHalfOfDay(strings.TrimLeft(word, "0123456789")):
		return p.readClock(word)
	case n > 0 && len(word) == 4 && ordinal == word:
		put(p, &p.year, n)
	case n > 0 && n <= 31 && p.day == 0:
		p.day = n
	default:
		return p.readDate(word)
	}
	return nil
}

// readDate takes three parts with the year first or last.
func (p *phrase) readDate(word string) error {
	parts := strings.FieldsFunc(word, func(r rune) bool { return r == '-' || r == '/' || r == '.' })
	if len(parts) != 3 {
		return errUnknown(word)
	}
	a := number(parts[0])
	b := max(number(parts[1]), monthNamed(parts[1]))
	c := number(parts[2])
	year := a
	month := b
	day := c
	switch yearLast := len(parts[2]) == 4; {
	case a <= 0 || b <= 0 || c <= 0:
		return errUnknown(word)
	case len(parts[0]) == 4:
	case !yearLast:
		return diag.Hint(fmt.Errorf("%s is ambiguous without a four-digit year", word), "write it as YEAR-MONTH-DAY")
	case a > 12 || a == b || monthNamed(parts[1]) != 0:
		year = c
		month = b
		day = a
	case b > 12:
		year = c
		month = a
		day = b
	default:
		return diag.Hint(fmt.Errorf("%s is ambiguous", word), "write %d-%02d-%02d for %d %s, or %d-%02d-%02d for %d %s",
			c, b, a, a, time.Month(b), c, a, b, b, time.Month(a))
	}
	put(p, &p.year, year)
	put(p, &p.month, month)
	put(p, &p.day, day)
	return nil
}

// readClock takes 9:00, 09:00:30.250, 9am and 9:30pm, with or without Z or an offset.
func (p *phrase) readClock(word string) error {
	if at := strings.IndexAny(word, "z+-"); at > 0 {
		if err := p.readWord(word[at:]); err != nil {
			return err
		}
		word = word[:at]
	}
	clock, ok := timeOfDay(word)
	if !ok {
		return fmt.Errorf("%q is not a time of day", word)
	}
	put(p, &p.clock, &clock)
	return nil
}

func timeOfDay(lower string) (time.Duration, bool) {
	lower = strings.Replace(strings.Replace(lower, "a.m.", "am", 1), "p.m.", "pm", 1)
	for _, layout := range []string{"15:04", "15:04:05", "3pm", "3:04pm", "3:04:05pm"} {
		if t, err := time.Parse(layout, lower); err == nil {
			return t.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)), true
		}
	}
	return 0, false
}
