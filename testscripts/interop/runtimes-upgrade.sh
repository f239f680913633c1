#!/bin/sh
# Claude Code and Codex resume conversations that they had in the first release's worktrees.
# The transcripts are those of such agents, cut down to what a resume needs.
. "$(dirname "$0")/lib.sh"

start_runtimes
id=01a2cc72-a26a-77e0-ab32-4fb2e4db70ef
at=$(date -u +%FT%T.000Z)

claude_transcript() {
	first_release_agent claude claude $id
	dir=$(first_release_home claude)/claude/projects/$(printf %s "$worktree" | tr -c 'A-Za-z0-9' -)
	mkdir -p "$dir"
	common='"isSidechain":false,"timestamp":"'$at'","userType":"external","entrypoint":"cli","cwd":"'$worktree'","sessionId":"'$id'"'
	cat >"$dir/$id.jsonl" <<-END
		{"parentUuid":null,"type":"user","message":{"role":"user","content":"said before the upgrade"},"uuid":"dc557e94-64e7-4300-b48e-b8d19288fe61",$common}
		{"parentUuid":"dc557e94-64e7-4300-b48e-b8d19288fe61","type":"assistant","message":{"id":"msg_1","type":"message","role":"assistant","content":[{"type":"text","text":"Noted."}],"stop_reason":"end_turn"},"uuid":"82258582-af3f-4868-ab47-610721da6a7c",$common}
	END
}

# The first release knew a thread only by a marker in its first prompt.
codex_transcript() {
	first_release_agent codex codex tlm-62c1607ab3ba
	dir=$(first_release_home codex)/codex/sessions/$(date +%Y/%m/%d)
	mkdir -p "$dir"
	cat >"$dir/rollout-$(date +%FT%H-%M-%S)-$id.jsonl" <<-END
		{"timestamp":"$at","type":"session_meta","payload":{"id":"$id","timestamp":"$at","cwd":"$worktree","originator":"codex-tui","cli_version":"0.177.3","source":"cli","model_provider":"standin"}}
		{"timestamp":"$at","type":"response_item","payload":{"type":"message","role":"user","content":[{"type":"input_text","text":"<TERMLINGS-RUNTIME-MARKER>tlm-62c1607ab3ba</TERMLINGS-RUNTIME-MARKER>\n\nYou are agent:codex."}]}}
		{"timestamp":"$at","type":"response_item","payload":{"type":"message","role":"user","content":[{"type":"input_text","text":"said before the upgrade"}]}}
		{"timestamp":"$at","type":"response_item","payload":{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Noted."}]}}
	END
}

for runtime in claude codex; do
	begin "$runtime: it resumes in the checkout that its worktree became, and lands"
	agent $runtime
	worktree=$PWD/.termlings/worktrees/$runtime
	${runtime}_transcript
	echo unfinished >"$worktree/$runtime.work"
	same "$(termlings spawn $runtime --agent $runtime --json | jget 0.outcome)" resumed
	settled $runtime
	tell $runtime "RUN git add $runtime.work && git commit -qm finished && termlings land"
	once 'said before the upgrade' "$MODEL/$runtime.history"
	eventually git cat-file -e main:$runtime.work
	termlings stop $runtime
done
