#!/bin/sh
. "$(dirname "$0")/lib.sh"

agent pm 'name: Pia'
agent dev
file=.termlings/store/calendar/calendar.json
new() { termlings calendar create "$@" --json >new.json 2>err && jget id new.json; }
field() { termlings calendar show "$1" --json >event.json && jget "$2" event.json; }

begin 'the first occurrence is the first notice'
id=$(TZ=America/New_York new Pia dev Planning 2091-01-08T09:00 9:30 weekly)
same "$(jget assignedAgents new.json) $(jget timezone new.json)" '["pm","dev"] America/New_York'
same "$(jget startTime new.json) $(jget nextNotification new.json) $(jget endTime new.json)" '3819103200000 3819103200000 3819105000000'
has 'scheduler start' err

begin 'bad events are refused'
refuses 'before it starts' termlings calendar create dev X '2091-01-02 9:00' '2091-01-01 9:00'
refuses 'no agent' termlings calendar create ghost X +1h +2h
refuses 'no recurrence named' termlings calendar create dev X +1h +2h fortnightly
refuses 'needs an agent' termlings calendar create X +1h +2h
refuses 'show it twice' termlings calendar create dev X '2027-11-07 01:30 America/New_York' --for 1h
refuses 'must be one of' termlings calendar edit "$id" --recurrence fortnightly
refuses 'before it starts' termlings calendar edit "$id" --end 8:00
same "$(jget '#' $file)" 1

begin 'a moved event keeps its length and its zone'
termlings calendar edit "$id" --start '2091-01-09 10:00' --agents dev pm >out 2>err
same "$(field "$id" nextNotification) $(field "$id" endTime) $(field "$id" assignedAgents)" '3819193200000 3819195000000 ["dev","pm"]'

begin 'an offline agent finds the notice in its mail, and history has it'
now=$(new dev Standup now --for 10m daily --description 'Say what is next.')
termlings calendar disable "$now" >out
termlings scheduler >out 2>err
same "$(mail_of dev)" ''
termlings calendar enable "$now" >out 2>err
termlings scheduler >out
termlings scheduler >out 2>err
same "$(mail_of dev)" '[CALENDAR] Standup: Say what is next.'
same "$(termlings conversation dev --json | jget messages.0.from)" system:scheduler
same "$(($(field "$now" nextNotification) - $(field "$now" startTime)))" 86400000
same "$(as pm termlings calendar list --json | jget '*.id')" "$id"

begin 'export is iCalendar'
termlings calendar export --agent pm >out
has 'DTSTART;TZID=America/New_York:20910109T100000' out
has RRULE:FREQ=WEEKLY out
lacks Standup out

begin 'the file goes with the last event'
termlings calendar delete "$id" >out
termlings calendar delete "$now" >out
test ! -e $file

begin 'an event repeats on chosen weekdays, from the first of them'
rm -rf .termlings/store/calendar
agent ada
termlings calendar create ada Stand-up '2090-01-07 09:00' 9:10 --weekdays Wednesday,mon-tue --json >out 2>err # a Saturday
same "$(jget weekdays out) $(jget recurrence out)" '["mon","tue","wed"] weekly'
termlings calendar list >out
has '2090-01-09 09:00' out
refuses '"someday" is not a weekday' termlings calendar create ada Never +1h --for 5m --weekdays someday

begin 'an import takes moved occurrences, changes nothing twice, and names what it leaves out'
lines BEGIN:VCALENDAR BEGIN:VEVENT UID:a 'SUMMARY:Plan\, then' '  build' 'DTSTART;TZID=Europe/Oslo:20900102T090000' RRULE:FREQ=WEEKLY \
	BEGIN:VALARM DESCRIPTION:Alarm END:VALARM END:VEVENT \
	BEGIN:VEVENT UID:a SUMMARY:Moved RECURRENCE-ID:20900102T080000Z DTSTART:20900103T120000Z END:VEVENT END:VCALENDAR >team.ics
refuses --agents termlings calendar import team.ics
same "$(termlings calendar import team.ics ada --json 2>err | jget created)" 2
same "$(termlings calendar import team.ics --json | jget unchanged)" 2
termlings calendar list >out
grep -q 'Plan, then build .* 2090-01-09 08:00' out
grep -q 'Moved .* 2090-01-03 12:00' out
termlings calendar export >again.ics
same "$(termlings calendar import again.ics --json 2>err | jget created)" 0
sed 's/WEEKLY/SECONDLY/' team.ics >odd.ics
refuses 'odd.ics:2: "Plan, then build" is left out' termlings calendar import odd.ics
sed '$d' team.ics >cut.ics
refuses 'cut short' termlings calendar import cut.ics

begin 'a message repeats monthly, also in a short month'
termlings schedule create ada Invoice --at '2090-01-31 09:00' --repeat monthly --json >out 2>err
same "$(jget day out)" 31
