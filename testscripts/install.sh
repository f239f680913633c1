#!/bin/sh
# The Makefile's folders and version, on a tree whose compiler is a stand-in.
. "$(dirname "$0")/lib.sh"
needs make git
unset MAKEFLAGS MFLAGS MAKELEVEL PREFIX DESTDIR VERSION DOWNLOAD_LIMIT

mkdir -p tree/cmd/termlings tree/cmd/complete tree/cmd/console tree/lib tree/man
cp -R "$SOURCE/cmd/complete/scripts" tree/cmd/complete
cp "$SOURCE/Makefile" "$SOURCE/.version" "$SOURCE/.gitattributes" "$SOURCE/.gitignore" tree
touch tree/go.mod tree/lib/a.go tree/cmd/termlings/a.go tree/cmd/console/a.go tree/man/a.1 tree/man/a.5 tree/man/a.7
cat >go <<-'END'
	#!/bin/sh
	echo "$*" >>"$0.log"
	cd build/libexec/termlings && touch termlings complete console
END
chmod +x go
export GO="$PWD/go"

begin 'make and make install compile once, also in parallel'
make -s -j4 -C tree build install DESTDIR="$PWD/plain" >out
make -s -C tree install DESTDIR="$PWD/plain" >out
same "$(count cmd/console go.log)" 1

# installed VARIABLE... prints the version that make install compiled, if any.
installed() { : >go.log && make -s -C tree install DESTDIR="$PWD/plain" "$@" >out && sed -n '$s/.*version=\([^ ]*\).*/\1/p' go.log; }

begin 'install compiles for a version that was not built, and otherwise keeps the one that was'
same "$(installed VERSION=4.5.6)" 4.5.6
same "$(installed VERSION=4.5.6)$(installed)" ''
same "$(VERSION=4.5.7 installed)" 4.5.7

# installs BIN VARIABLE... expects a link that works in BIN, and then no file at all.
installs() {
	bin=$1
	shift
	make -s -C tree install "$@" >out
	test -x "$bin/termlings" || fail "no working link in $bin: $*"
	make -s -C tree uninstall "$@" >out
	same "$(find "$HOME" ! -type d ! -name bin)" ''
}

begin 'folders as packagers and users give them'
installs "$HOME/a b's/usr/bin" DESTDIR="$HOME/a b's" PREFIX=/usr/
installs "$HOME/usr/bin" DESTDIR="$HOME" prefix=/usr libexecdir=/usr/lib/x86_64-linux-gnu
installs "$HOME/usr/bin" DESTDIR="$HOME" BINDIR=/usr/bin/ LIBEXECDIR=/usr/lib/
installs "$HOME/bin" DESTDIR="$HOME" PREFIX=
installs "$HOME/games/bin" PREFIX="$HOME/opt" BINDIR="$HOME/games/bin"
installs "$HOME/.local/bin" 'PREFIX=~/.local'
test ! -e 'tree/~'

begin 'a bin that is a link to another place'
mkdir -p "$HOME/linked" "$HOME/dotfiles/scripts"
ln -s ../dotfiles/scripts "$HOME/linked/bin"
installs "$HOME/linked/bin" PREFIX="$HOME/linked"

begin 'a download of more than 25 MB fails the release'
dd if=/dev/null of=largest bs=1 seek=25000000 2>err
dd if=/dev/null of=larger bs=1 seek=25000001 2>err
sh "$SOURCE/testscripts/release/sizes.sh" largest >out
refuses 'larger is over the limit' sh "$SOURCE/testscripts/release/sizes.sh" larger largest
rm largest larger

version_of() { make -s -C "$1" build >out && sed -n '$s/.*version=\([^ ]*\).*/\1/p' go.log; }
archived() { rm -rf archive && git -C tree archive --prefix=archive/ HEAD | tar -xf - && version_of archive; }

if ! grep -q '^[$]Format' tree/.version; then
	begin 'a source archive knows its version'
	same "$(version_of tree)" "$(grep -m1 '^[0-9A-Za-z]' tree/.version)"
	exit
fi

begin "the version is that of the tree's own repository, or of its archive"
git init -q . && git commit -q --allow-empty -m outer && git tag v7.7.7
same "$(version_of tree)" devel
git init -q tree && git -C tree add . && git -C tree commit -q -m first && git -C tree tag debian/0-1
commit=$(git -C tree rev-parse --short HEAD)
same "$(version_of tree) $(archived)" "$commit $commit"
git -C tree tag v1.2.3
same "$(version_of tree) $(archived)" 'v1.2.3 v1.2.3'

begin 'install follows a new tag, unless git refuses to describe it'
git -C tree commit -q --allow-empty -m second && git -C tree tag v1.3.0
same "$(GIT_TEST_ASSUME_DIFFERENT_OWNER=1 installed)" ''
same "$(installed)" v1.3.0
same "$(installed)" ''
make -s -C tree VERSION=4.5.6 >out
same "$(installed)" ''
