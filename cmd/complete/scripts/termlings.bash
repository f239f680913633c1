# shellcheck shell=bash
# bash completion for termlings

_termlings() {
	local line=${COMP_LINE:0:COMP_POINT} words=() piece word i
	# bash splits words at : and =, so join the pieces that no space parted.
	for ((i = 0; i <= COMP_CWORD; i++)); do
		piece=${COMP_WORDS[i]}
		[[ $i -gt 0 && $line != [[:space:]]* ]] || words+=('')
		line=${line#"${line%%[![:space:]]*}"}
		((i < COMP_CWORD)) || piece=$line
		words[${#words[@]} - 1]+=$piece
		line=${line#"$piece"}
	done
	# $2 is the end of the last word, which bash replaces. No candidate has quotes.
	local quotes="[\"'\\\\]" kept=${words[${#words[@]} - 1]%"$2"}
	words=("${words[@]//$quotes/}") kept=${kept//$quotes/}
	COMPREPLY=()
	while IFS=$'\t' read -r word _; do
		COMPREPLY+=("${word#"$kept"}")
	done < <(termlings complete -- "${words[@]:1}" 2>/dev/null)
}

complete -o default -F _termlings termlings
