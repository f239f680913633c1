#compdef termlings

_termlings() {
	local -a candidates
	local line
	for line in ${(f)"$(termlings complete -- "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"}; do
		candidates+=("${${${line%%$'\t'*}//:/\\:}}${${line#*$'\t'}:+:}${line#*$'\t'}")
	done
	_describe termlings candidates || _files
}

# This file works both in fpath and when sourced.
if [[ $funcstack[1] == _termlings ]]; then
	_termlings "$@"
else
	compdef _termlings termlings
fi
