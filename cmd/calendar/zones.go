package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"termlings/lib/sys/when"
)

// windowsZones gives the place for the commonest names that Outlook writes, less
// their " Standard Time".
var windowsZones = map[string]string{
	"Hawaiian": "Pacific/Honolulu", "Alaskan": "America/Anchorage", "Pacific": "America/Los_Angeles", "US Mountain": "America/Phoenix",
	"Mountain": "America/Denver", "Central": "America/Chicago", "Eastern": "America/New_York", "Atlantic": "America/Halifax",
	"SA Pacific": "America/Bogota", "E. South America": "America/Sao_Paulo", "Argentina": "America/Buenos_Aires",
	"GMT": "Europe/London", "Greenwich": "Atlantic/Reykjavik", "W. Europe": "Europe/Berlin", "Romance": "Europe/Paris",
	"Central Europe": "Europe/Budapest", "Central European": "Europe/Warsaw", "W. Central Africa": "Africa/Lagos",
	"GTB": "Europe/Bucharest", "FLE": "Europe/Kiev", "Israel": "Asia/Jerusalem", "Egypt": "Africa/Cairo", "South Africa": "Africa/Johannesburg",
	"Turkey": "Europe/Istanbul", "Russian": "Europe/Moscow", "E. Africa": "Africa/Nairobi", "Arab": "Asia/Riyadh", "Arabian": "Asia/Dubai",
	"Pakistan": "Asia/Karachi", "India": "Asia/Kolkata", "SE Asia": "Asia/Bangkok", "China": "Asia/Shanghai", "Singapore": "Asia/Singapore",
	"Taipei": "Asia/Taipei", "W. Australia": "Australia/Perth", "Tokyo": "Asia/Tokyo", "Korea": "Asia/Seoul",
	"E. Australia": "Australia/Brisbane", "AUS Eastern": "Australia/Sydney", "New Zealand": "Pacific/Auckland",
}

// zones finds the zones of one file.
type zones struct {
	// usual is for times that name none, and given is the user's for unknown ones, or nil.
	usual, given *time.Location
	known        map[string]*time.Location
}

func (z zones) named(id string) (*time.Location, error) {
	if id == "" {
		return z.usual, nil
	}
	name := id
	if windows, isWindows := strings.CutSuffix(id, " Standard Time"); isWindows {
		name = windowsZones[windows]
	}
	// Some programs put their own name first, as in /mozilla.org/20070129_1/Europe/Oslo.
	for ; name != "" && len(name) < 100 && z.known[id] == nil; _, name, _ = strings.Cut(name, "/") {
		z.known[id], _ = when.Zone(name)
	}
	if zone := cmp.Or(z.known[id], z.given); zone != nil {
		return zone, nil
	}
	return nil, fmt.Errorf("the zone %.60q is not known; give its place with --timezone", id)
}

// times reads a property's dates or times. A date alone is at midnight.
func (z zones) times(p property) (all []time.Time, err error) {
	zone, err := z.named(p.params["TZID"])
	if err != nil {
		return nil, err
	}
	for value := range strings.SplitSeq(strings.ToUpper(p.value), ",") {
		value, _, _ = strings.Cut(strings.TrimSpace(value), "/") // a period's start
		layout, in := localLayout, zone
		if strings.HasSuffix(value, "Z") {
			layout, in = utcLayout, time.UTC
		} else if len(value) == len(dateLayout) {
			layout = dateLayout
		}
		wall, err := time.Parse(layout, value)
		if err != nil {
			return nil, fmt.Errorf("%s has %.40q, which is no time such as 20270305T090000", p.name, value)
		}
		all = append(all, when.MomentOf(wall, in))
	}
	return all, nil
}

func (z zones) time(p property) (time.Time, error) {
	all, err := z.times(p)
	return append(all, time.Time{})[0], err
}
