#!/bin/sh
# Prints the size of each download, and fails if one is more than 25 MB, or than
# DOWNLOAD_LIMIT bytes.
#
#   sizes.sh FILE...
set -eu
limit=${DOWNLOAD_LIMIT:-25000000} status=0
for file; do
	bytes=$(($(wc -c <"$file")))
	printf '%9d %s\n' "$bytes" "${file##*/}"
	if [ "$bytes" -gt "$limit" ]; then
		echo "release: ${file##*/} is over the limit of $limit bytes; see termlings-packaging(7)" >&2
		status=1
	fi
done
exit $status
