#!/bin/sh
# Releases the commit HEAD for this machine, installs it in each way, and runs
# the test scripts on each installation as an ordinary user.
#
#   check.sh [PATTERN-OF-SCRIPTS]
scripts=${1:-.}
GOCACHE=$(go env GOCACHE) GOMODCACHE=$(go env GOMODCACHE) GOPROXY=off
export GOCACHE GOMODCACHE GOPROXY
. "$(dirname "$0")/../lib.sh"
needs dpkg lintian npm unshare
platform=$(go env GOOS)-$(go env GOARCH) name=termlings-9.8.7-rc.1
chmod 755 "$SCRATCH"

begin 'two builds, one of them from a cold cache, give the same checksums'
for clone in one other; do
	git clone -q --no-tags "file://$SOURCE" $clone
	git -C $clone tag -a -m release v9.8.7-rc.1
	git -C $clone tag v9.8.7-rc.0
done
background make -s -C one release-dry-run PLATFORMS="$platform" >first
(umask 077 && TZ=Asia/Tokyo VERSION=other MANDIR=/other GOAMD64=v2 GOCACHE=$SCRATCH/cache make -s -C other release-dry-run PLATFORMS="$platform" >out)
wait $!
diff one/dist/SHA256SUMS other/dist/SHA256SUMS
rm -r other "$SCRATCH/cache"
(cd one/dist && sha256sum --quiet -c SHA256SUMS)
same "$(git -C one status --porcelain)" ''
has '# termlings v9.8.7-rc.1' one/dist/NOTES.md
same "$(grep -c '^## What is new' one/dist/NOTES.md)" 1
lacks 'SEE ALSO' one/dist/NOTES.md

begin 'each download is for one platform'
same "$(cd one/dist && echo termlings*)" \
	"$name-$platform.tar.xz $name-$platform.tgz $name-source.tar.gz termlings_9.8.7-rc.1_${platform#*-}.deb"

begin 'lintian finds only what static Go programs always draw'
lintian --display-level '>=error' --fail-on none one/dist/*.deb >out 2>err
same "$(grep -v ': statically-linked-binary ' out || true)" ''
same "$(dpkg-deb -f one/dist/*.deb Version)" '9.8.7~rc.1'

begin 'each way installs the same version'
mkdir -p deb/var/lib/dpkg
PATH=$PATH:/usr/sbin:/sbin dpkg --root="$PWD/deb" --log=/dev/null --force-not-root --install one/dist/*.deb >out
same "$(dpkg --root="$PWD/deb" --verify termlings)" ''
npm install --silent --offline --global --prefix npm "./one/dist/$name-$platform.tgz"
npm install --silent --offline --global --prefix npm-no-scripts --ignore-scripts "./one/dist/$name-$platform.tgz"
tar -xJf "one/dist/$name-$platform.tar.xz"
make -s -C one install PREFIX="$PWD/clone" >out
tar -xzf "one/dist/$name-source.tar.gz"
GOMODCACHE=$SCRATCH/none unshare --map-root-user --net make -s -C "$name" install DESTDIR="$PWD/source" prefix=/usr libexecdir=/usr/lib >out
for prefix in deb/usr npm npm-no-scripts "$name-$platform" clone source/usr; do
	same "$(ls "$prefix/bin")" termlings
	for call in --version 'console -version' 'acp -version'; do
		# shellcheck disable=SC2086 # the words of a call
		same "$prefix: $("$prefix/bin/termlings" $call | sed 's/.* //')" "$prefix: v9.8.7-rc.1"
	done
done
cmp deb/usr/libexec/termlings/spawn source/usr/lib/termlings/spawn

make -s -C one standins
(cd one && go test -c -o testscripts/scripts.test ./testscripts)
user=
[ "$(id -u)" -ne 0 ] || user='setpriv --reuid 54321 --regid 54321 --clear-groups'
for prefix in deb/usr npm clone; do
	begin "installed in $prefix, it passes the test scripts"
	mv one/build/libexec one/build/elsewhere # so that nothing can lean on the checkout
	(cd one/testscripts && TERMLINGS_TEST_BIN=$SCRATCH/project/$prefix/bin $user ./scripts.test -test.run "TestScripts/$scripts")
	mv one/build/elsewhere one/build/libexec
done

begin 'uninstall leaves no file'
make -s -C one uninstall PREFIX="$PWD/clone"
same "$(find clone ! -type d)" ''
