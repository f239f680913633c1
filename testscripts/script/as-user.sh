#!/bin/sh
# as-user.sh NAME, run as root, repeats that script as an ordinary user. Run as
# anyone else, the script has already done that.
TMPDIR=/var/tmp
. "$(dirname "$0")/../lib.sh"
needs_sandbox bwrap landlock
[ "$(id -u)" -eq 0 ] || exit 0

# The checkout may be where that user cannot go.
mkdir -p build/bin build/libexec testscripts
link_or_copy() { cp -Rl "$1" "$2" 2>/dev/null || { rm -rf "$2" && cp -R "$1" "$2"; }; }
link_or_copy "$(termlings --exec-path)" build/libexec/termlings
link_or_copy "$SOURCE/build/standin" build/standin
ln -s ../libexec/termlings/termlings build/bin/termlings
cp "$SOURCE"/testscripts/*.sh testscripts/
cp "$SOURCE/go.mod" .
chmod -R a+rX "$SCRATCH"

begin "$1 as an ordinary user"
attempt as 54321 env -u TERMLINGS_TEST_BIN PATH=/usr/local/bin:/usr/bin:/bin sh "$PWD/testscripts/$1.sh"
