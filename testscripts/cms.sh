#!/bin/sh
. "$(dirname "$0")/lib.sh"
agent ada
site=content/blog

begin 'slugs cannot collide, even at once'
same_title() { termlings cms create blog 'First frost' --field "n=$1"; }
at_once 6 same_title
same "$(termlings cms list --json | jget '*.slug' | sort -u | grep -c .)" 6
refuses 'not free' termlings cms create blog Other --slug first-frost
refuses 'not free' termlings cms edit blog/first-frost-2 --slug first-frost

begin '24 parallel writes to one entry are all kept'
set_one() { termlings cms field blog/first-frost "k$1" v; }
at_once 24 set_one
same "$(termlings cms show blog/first-frost --json | jget fields | tr , '\n' | grep -c '"k')" 24
termlings cms unset blog/first-frost k1 >out
refuses 'cannot be a field' termlings cms field blog/first-frost Title x

begin 'publishing writes text as text, and follows a new slug'
printf '# Kale\r\n\r\nSweeter.\r\n' | termlings cms body blog/first-frost - >out
termlings cms edit blog/first-frost --title "$(printf 'a"\nstatus: x')" >out
termlings cms publish blog/first-frost --json >out
jget publishedAt out | grep -q 'Z$'
same "$(count 'status:' "$site/first-frost.md") $(tail -n 1 "$site/first-frost.md")" '2 Sweeter.'
has 'title: "a\"\nstatus: x"' "$site/first-frost.md"
termlings cms edit blog/first-frost --slug kale >out
refuses 'not free' termlings cms create blog Other --slug first-frost
termlings cms publish blog/kale >out
same "$(cd "$site" && echo *)" kale.md

begin 'archiving takes the file down for good'
termlings cms archive blog/kale >out
same "$(ls "$site")" ''
same "$(termlings cms unschedule blog/kale --json | jget status)" archived

begin 'the scheduler publishes what is due, once'
termlings cms schedule blog/first-frost-2 2020-01-01 >out
termlings cms schedule blog/first-frost-3 +2h >out
termlings scheduler >out
termlings scheduler >out
same "$(cd "$site" && echo *.md) $(termlings cms history --json 2>err | count '"published"' -)" 'first-frost-2.md 3'

begin 'titles and keys in other scripts stay apart'
termlings cms create docs 'Итоги 2027' >out
termlings cms create docs 'Планы 2027' --field 'Цена 2=a' --field 'Вес 2=b' >out
termlings cms publish 'docs/Планы 2027' >out
has 'цена-2: "a"' "$site/../docs/планы-2027.md"
has 'вес-2: "b"' "$site/../docs/планы-2027.md"
refuses 'not found' termlings cms archive 'docs/Отчёт 2027'
termlings cms collection-create Новости News >out
for title in 会社概要 会社概要; do termlings cms create Новости $title >out; done
termlings cms publish новости/会社概要-2 >out
termlings cms publish Новости/会社概要 >out
same "$(cd "$site/../новости" && echo *.md)" '会社概要-2.md 会社概要.md'
echo '{"title": "О нас", "slug": "nc78262e"}' >.termlings/store/cms/entries/docs/hashed.json
for name in nc78262e 'О нас'; do same "$(termlings cms show "docs/$name" --json | jget id)" hashed; done

begin 'accents fold in a slug, and front matter has types'
termlings cms collection-folder pages src/pages >out
termlings cms create pages 'Über uns' --field 'tags=["a", "b"]' --field draft=false --field pubDate=2027-03-05 --field zip=007 --field 'v="1"' --field 'odd=[x' >out
termlings cms publish 'pages/Über uns' >out
same "$(sed -n '7,12p' src/pages/uber-uns.md)" "$(lines 'draft: false' 'odd: "[x"' 'pubDate: 2027-03-05' 'tags: ["a","b"]' 'v: "1"' 'zip: "007"')"
for folder in ../out /etc .claude/commands; do refuses 'not a visible folder' termlings cms collection-folder pages "$folder"; done

begin "a page of the project's own is not overwritten"
echo mine >src/pages/team.md
termlings cms create pages Team >out
refuses 'page of its own' termlings cms publish pages/team
termlings cms archive pages/team >out
same "$(cat src/pages/team.md)" mine

begin 'a page that an earlier version put into the store moves out'
old=.termlings/store/cms/publish/pages
mkdir -p "$old"
touch "$old/old.md" "$old/old.json"
echo "{\"title\": \"Old\", \"slug\": \"old\", \"outputPath\": \"$old/old.md\"}" >.termlings/store/cms/entries/pages/e.json
termlings cms publish pages/old >out
same "$(ls "$old")$(count Old src/pages/old.md)" 1

begin 'a damaged list of collections is named and kept'
echo '[{' >.termlings/store/cms/collections.json
refuses collections.json:1 termlings cms collection-create news News
same "$(cat .termlings/store/cms/collections.json)" '[{'
