#!/bin/sh
. "$(dirname "$0")/lib.sh"
agent ada
field() { termlings crm show "$1" --json | jget "$2"; }

begin 'names in any script, and namesakes'
termlings crm create org Acme --stage lead --attrs '{"seats":4}' >out
termlings crm create org ACME >out
has org/acme-2 out
termlings crm create person 山田 太郎 >out
same "$(field 'person/山田 太郎' name)" '山田 太郎'
same "$(termlings crm list --type person --json | jget '#')" 1

begin '24 parallel writes to one record are all kept'
set_one() { termlings crm set org/acme "attrs.n.k$1" "$1"; }
at_once 24 set_one
same "$(field org/acme attrs.n | tr , '\n' | grep -c .) $(field org/acme version)" '24 25'
same "$(termlings crm timeline org/acme --limit 99 --json | jget '#')" 25
termlings crm unset org/acme attrs.n >out
same "$(termlings crm set org/acme stage lead --json | jget changed)" false
refuses 'no field named "email"' termlings crm set org/acme email x

begin 'a follow-up keeps the parts that are not given'
echo '{"ref":"org/acme","at":1900000000000,"text":"Call"}' | termlings crm followup --stdin-json >out
termlings crm followup org/acme --text Write >out
same "$(field org/acme next)" '{"at":1900000000000,"text":"Write"}'
exits 1 termlings crm followup org/acme 03/04/2030 2>err
termlings crm followup org/acme 2030-01-01 >out
same "$(field org/acme next.at)" 1893456000000

begin 'links, backlinks, note search and merging'
termlings crm link 'person/山田 太郎' works_at org/acme-2 >out
termlings crm note org/acme-2 Wants a yearly plan >out
termlings crm merge org/acme-2 org/acme >out
same "$(termlings crm backlinks org/acme --json | jget 0.rel)" works-at
termlings crm search YEARLY --json | jget '*.ref' | grep -qx org/acme
same "$(termlings crm list --archived only --json | jget '*.ref')" org/acme-2

begin 'no exported cell is a formula, and a round trip changes nothing'
termlings crm create person -- '=HYPERLINK("x")' >out
termlings crm set org/acme attrs.phone '+47 123;=1' >out
termlings crm export --archived include --out all.csv >out
exits 1 grep -qE '(^|,)"?[=+@]' all.csv
same "$(termlings crm import all.csv --json | jget unchanged)" 4
mv .termlings/store/crm before
termlings crm import all.csv >out
termlings crm export --archived include --out again.csv >out
cmp all.csv again.csv

begin 'CSV as spreadsheets save it'
for form in 'Name,E-mail\nZoë,z@x.example\n' '\357\273\277Contacts 2027;\r\n;\r\nNAME ; E-Mail\r\n\r\n"Zoë";z@x.example\r\n;\r\n' \
	'sep=|\nname|e mail\nZoë|z@x.example' ',name,e-mail\n0,Zoë,z@x.example' \
	'\377\376n\0a\0m\0e\0\t\0e\0-\0m\0a\0i\0l\0\n\0Z\0o\0\353\0\t\0z\0@\0x\0.\0e\0x\0a\0m\0p\0l\0e\0'; do
	rm -rf .termlings/store/crm
	# shellcheck disable=SC2059 # the form is the format
	printf "$form" | termlings crm import - --type person >out
	same "$(field person/Zoë name) $(field person/Zoë attrs)" 'Zoë {"e-mail":"z@x.example"}'
done

begin 'a Markdown fence and the prose around it are no records'
# shellcheck disable=SC2016 # the backquotes are Markdown
lines 'Here they are:' '```csv' name,city Fenced,Rome '```' 'Anything else?' >fenced.md
same "$(termlings crm import fenced.md --type person --dry-run --json | jget refs.0)" person/fenced
same "$(termlings crm import fenced.md --type person --dry-run --json | jget created)" 1
cat fenced.md fenced.md >twice.md
refuses 'twice.md:5: a Markdown fence' termlings crm import twice.md --type person

begin 'a bad row is named, and nothing is imported'
printf 'name,next.at\nNew,2030-01-01\nOther,01/02/2030\n' >bad.csv
refuses bad.csv:3 termlings crm import bad.csv --type person
printf 'name,note\nNew,"open\nOther,x\n' >bad.csv
refuses bad.csv:2 termlings crm import bad.csv --type person
same "$(termlings crm list --json | jget '#')" 1
printf 'name,city\n"Big" Co,Rome\nOther,Oslo\n"Small" Co,Bern\n' >bad.csv
refuses bad.csv:2 termlings crm import bad.csv --type person
printf 'name\n\314\356\361\352\342\340\n' >bad.csv
refuses 'CSV UTF-8' termlings crm import bad.csv --type person
same "$(termlings crm list --json | jget '#')" 1

begin 'a column titled by a unit, a comma after the last link, a tag that is a number'
printf 'name,€,links\nDeal,5,"with person/zo, "\n' | termlings crm import - --type deal >out
termlings crm set deal/deal tags 2027 >out
same "$(field deal/deal attrs) $(field deal/deal links.0.to) $(field deal/deal tags)" '{"€":"5"} person/zo ["2027"]'

begin 'names that share a slug reach their own records'
for name in Müller Möller 'Ромашка 2' 'Газпром 2'; do termlings crm create org "$name" >out; done
termlings crm set org/möller stage won >out
same "$(field org/m-ller-2 stage) $(field org/Müller ref) $(field 'org/Газпром 2' ref)" 'won org/m-ller org/2-2'
refuses 'not found' termlings crm note org/Mäller hello
termlings crm set org/Müller name 'Müller AG' >out
same "$(field org/Müller ref) $(field org/Möller ref)" 'org/m-ller org/m-ller-2'

begin 'a namesake is a new record, an address finds the old one, and what it replaces is kept'
load() { lines "$@" | termlings crm import - --type lead --json >out 2>err; }
load Name,Email,Company 'David Lee,david@globex.example,Globex'
load Name,Email,Company 'David Lee,dlee@initech.example,Initech'
same "$(jget namesakes.0 out) $(field lead/david-lee attrs.company)" 'lead/david-lee-2 Globex'
load Name,Company 'David Lee,Hooli'
same "$(jget refs.0 out)" lead/david-lee-3
load Name,E-mail,Company 'Dave Lee,DLEE@initech.example,Initrode' 'Total,,1'
same "$(jget updated out) $(jget created out) $(field lead/david-lee-2 name)" '1 0 Dave Lee'
termlings crm timeline lead/david-lee-2 >out
has '(was Initech)' out
has '(was David Lee)' out
load ID,Name 1,Ann
load ID,Name 1,Bob
same "$(jget created out)" 1

begin "HubSpot's and Google's exports need no flag"
lines '"Record ID","First Name","Last Name","Email"' 1,Maria,Johnson,m@acme.example 2,,,info@x.example | termlings crm import - >out
lines '"Record ID","First Name","Last Name","Email"' 1,Maria,Berg,maria@berg.example | termlings crm import - >out
same "$(field person/maria-johnson name) $(field person/info-x-example name)" 'Maria Berg info@x.example'
lines 'First Name,Last Name,Organization Name,Phone 1 - Value' ',,Pizza Place,555' | termlings crm import - >out
same "$(field person/pizza-place attrs.phone-1-value)" 555
lines '"Record ID","Company name","Type","City"' 9,Total,Prospect,Paris | termlings crm import - >out
same "$(field org/total attrs.type)" Prospect

begin 'a tag with a comma is found, and survives an export'
termlings crm set org/total tags '["oil, gas", "big"]' >out
same "$(termlings crm list --tags 'big,oil, gas' --json | jget '*.ref')" org/total
same "$(termlings crm list --tags oil --json | jget '#')" 0
termlings crm export --tags big >tagged.csv
termlings crm unset org/total tags >out
termlings crm import tagged.csv >out
same "$(field org/total tags)" '["oil, gas","big"]'

begin 'a due follow-up reaches its owner once, or the operator if the owner lacks the app'
agent seller
agent narrow 'apps: [brief]'
termlings crm followup org/total 2020-01-01 Call back --owner seller >out
termlings crm followup lead/ann 2020-01-01 Write --owner agent:narrow >out
termlings scheduler run >out
termlings scheduler run >out
mail_of seller >out
same "$(count 'Call back' out) $(mail_of narrow)" '1 '
termlings conversation human:default >out
has lead/ann out
termlings crm followup org/total 2020-01-02 >out
termlings scheduler run >out
mail_of seller >out
same "$(count 'Call back' out)" 2

begin 'a follow-up stored with a fraction of a millisecond opens'
termlings crm create org Fraction >out
echo '{"name": "Fraction", "next": {"at": 1893456000000.5}}' >.termlings/store/crm/records/org/fraction.json
same "$(field org/fraction next.at)" 1893456000000
