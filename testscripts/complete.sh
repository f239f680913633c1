#!/bin/sh
. "$(dirname "$0")/lib.sh"

agent developer 'name: "Ada: the \e[31mfirst"'
agent designer 'apps: [messaging]'
agent 'd;touch pwned'
id=$(termlings task create 'Fix it' --json | jget id)
offers() {
	wanted=$1
	shift
	termlings complete -- "$@" >out
	same "$(cut -f1 out | sort | tr '\n' ' ')" "$wanted"
}

begin 'commands, actions, flags and choices'
offers 'task ' ta
offers 'claim ' task cl
offers 'done undo ' workflow step ''
offers '--priority ' task list --pr
offers 'high ' task create a b h
offers 'claimed completed ' task list --status c
offers 'open,blocked ' task list --status open,b
offers 'offline online ' presence wait developer --until o
offers '--script=zsh ' complete --script=z
offers 'spawn spawn.5 ' help spa
offers 'tools tour ' help to
offers '' nonsense ''
offers '' spawn developer -- ''

begin 'agents and tasks, wherever one is named, but no name that is shell syntax'
offers 'designer developer ' message d
offers 'agent:developer ' message agent:dev
offers 'designer developer ' spawn --quiet developer d
offers 'designer,developer ' spawn --agent designer,dev
offers '' message developer d
offers "$id " task show ''
offers 'developer ' task assign "$id" dev
offers '--assign=developer ' task create x --assign=dev
lacks "$(printf '\033')" out

begin 'aliases, and flags with one dash'
offers 'designer developer ' task list --agent d
offers 'developer ' inbox -agent dev
offers '--agent ' task list --ag
offers '--agent ' presence --a
offers '--timezone ' finance schedule create --timez
offers '--id ' finance schedule delete --i
offers '-model ' console -mo
offers '-version ' -v
offers 'full_control ' console -permission-mode f
offers 'landlock ' acp -sandbox-type l

begin 'built-in names'
offers 'code executive-team personal-assistant startup-team ' init --template ''
offers 'startup-team ' --spawn --template s
offers 'startup-team support ' agents install s
offers 'agent:personal-assistant ' agents install a
offers 'team:executive-team ' agents install team:e
offers 'quote-card ' design init card --template quote

begin 'an agent is offered only what it may see'
export TERMLINGS_AGENT_SLUG=designer
offers '' ta
offers '' task show ''
