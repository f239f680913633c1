#!/bin/sh
# Run as root, this repeats the sandbox's scripts as an ordinary user. Run as
# anyone else, those scripts have already done that.
TMPDIR=/var/tmp
. "$(dirname "$0")/lib.sh"
needs_sandbox bwrap landlock
[ "$(id -u)" -eq 0 ] || exit 0

# The checkout may be where that user cannot go.
mkdir -p build/bin build/libexec testscripts
cp -R "$(termlings --exec-path)" build/libexec/termlings
cp -R "$SOURCE/build/standin" build/
ln -s ../libexec/termlings/termlings build/bin/termlings
cp "$SOURCE"/testscripts/*.sh testscripts/
cp "$SOURCE/go.mod" .
chmod -R a+rX "$SCRATCH"

for script in sandbox-table sandbox-process sandbox-in-place sandbox-secrets wall checkout checkout-hostile land land-crowd; do
	begin "$script as an ordinary user"
	attempt as 54321 env -u TERMLINGS_TEST_BIN PATH=/usr/local/bin:/usr/bin:/bin sh "$PWD/testscripts/$script.sh"
done
