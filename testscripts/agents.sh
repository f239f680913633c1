#!/bin/sh
. "$(dirname "$0")/lib.sh"

begin 'the list needs no workspace'
termlings agents --json >out
same "$(jget 'teams.*.id' out | tr '\n' ' ')" 'startup-team executive-team personal-assistant code '
same "$(jget 'agents.#' out)" 15
same "$(jget agents.0.slug out) $(jget agents.0.title_short out) $(jget agents.0.template out)" 'pm PM startup-team'
same "$(jget teams.2.members out)" '[{"kind":"human","slug":"default"},{"kind":"agent","slug":"personal-assistant"}]'

begin 'installing does, and says how to get one'
exits 1 termlings agents install executive-team 2>err
has 'termlings init --template executive-team' err
test ! -e .termlings

termlings init --template personal-assistant >out 2>err
cp .termlings/spawn.json routes

begin 'an agent without its manager reports to the operator'
termlings agents install developer --json >out
same "$(jget added.0.reportsTo out)" human:default

begin 'a team skips those who are there'
termlings agents install team:startup-team --json >out
same "$(jget skipped out)" '["developer"]'
same "$(jget 'added.*.reportsTo' out | tr '\n' ' ')" 'human:default agent:pm agent:pm agent:pm '

begin 'repeated installs share no DNA and no name'
termlings agents install agent:developer --slug backend --title 'Backend Developer' >out
termlings agents install developer --slug frontend >out
has 'title: Backend Developer' .termlings/agents/backend/SOUL.md
same "$(cat .termlings/agents/*/SOUL.md | grep -E '^(dna: [0-9a-f]{7}|name: .+)$' | sort -u | grep -c .)" 16

begin 'an agent that exists is replaced only with --force, and stays itself'
cp .termlings/agents/growth/SOUL.md original
echo 'My own words.' >>.termlings/agents/growth/SOUL.md
exits 1 termlings agents install growth 2>err
has 'already exists' err
has 'My own words.' .termlings/agents/growth/SOUL.md
exits 1 as pm termlings agents install growth --force 2>err
has 'only the operator' err
has 'My own words.' .termlings/agents/growth/SOUL.md
termlings agents install growth --force >out
cmp original .termlings/agents/growth/SOUL.md

begin 'unclear ids and flags are refused'
exits 1 termlings agents install personal-assistant 2>err
has 'both an agent and a team' err
exits 1 termlings agents install develper 2>err
has 'did you mean "developer"' err
exits 1 termlings agents install executive-team --name Ann 2>err
test ! -e .termlings/agents/ceo

begin 'a manager gives no app that it lacks, and others install nothing'
exits 1 as growth termlings agents install ceo 2>err
has manage_agents err
agent boss 'manage_agents: true' 'apps: [task, finance]'
as boss termlings agents install executive-team >out 2>err
has 'apps: [messaging, task, finance]' .termlings/agents/ceo/SOUL.md
has 'apps: [task]' .termlings/agents/cto/SOUL.md

begin 'spawn.json is left alone'
cmp routes .termlings/spawn.json
