#!/bin/sh
# Lays out one small package for each registry in the current folder, whose address is $1.
set -eu
lines() { printf '%s\n' "$@"; }

mkdir -p go/greeting.test/@v greeting.test@v1.0.0
lines 'package greeting' 'const Text = "hello"' >greeting.test@v1.0.0/greeting.go
echo 'module greeting.test' | tee greeting.test@v1.0.0/go.mod >go/greeting.test/@v/v1.0.0.mod
echo '{"Version": "v1.0.0"}' >go/greeting.test/@v/v1.0.0.info
python3 -m zipfile -c go/greeting.test/@v/v1.0.0.zip greeting.test@v1.0.0

mkdir npm package
for name in for-npm for-pnpm; do
	echo "{\"name\": \"$name\", \"version\": \"1.0.0\"}" >package/package.json
	echo "module.exports = 'hello'" >package/index.js
	tar czf "npm/$name.tgz" package
	jq --arg tarball "$1/npm/$name.tgz" --arg shasum "$(sha1sum <"npm/$name.tgz" | cut -d' ' -f1)" \
		'{name, "dist-tags": {latest: .version}, time: {(.version): "2020-01-01T00:00:00Z"}, versions: {(.version): (. + {dist: {$tarball, $shasum}})}}' \
		package/package.json >"npm/$name"
done

# An index in git, since Debian 12's Cargo reads no other kind.
mkdir -p cargo/index/gr/ee greeting-1.0.0/src
lines '[package]' 'name = "greeting"' 'version = "1.0.0"' >greeting-1.0.0/Cargo.toml
echo 'pub const TEXT: &str = "hello";' >greeting-1.0.0/src/lib.rs
tar czf cargo/greeting.crate greeting-1.0.0
jq -cn --arg cksum "$(sha256sum <cargo/greeting.crate | cut -d' ' -f1)" \
	'{name: "greeting", vers: "1.0.0", deps: [], features: {}, $cksum}' >cargo/index/gr/ee/greeting
echo "{\"dl\": \"$1/cargo/{crate}.crate\"}" >cargo/index/config.json
git init -q cargo/index
git -C cargo/index add -A
git -C cargo/index commit -qm index

mkdir -p pip/greeting greeting-1.0.0.dist-info
echo 'TEXT = "hello"' >greeting.py
lines 'Metadata-Version: 2.1' 'Name: greeting' 'Version: 1.0.0' >greeting-1.0.0.dist-info/METADATA
lines 'Wheel-Version: 1.0' 'Root-Is-Purelib: true' 'Tag: py3-none-any' >greeting-1.0.0.dist-info/WHEEL
echo 'greeting.py,,' >greeting-1.0.0.dist-info/RECORD
wheel=greeting-1.0.0-py3-none-any.whl
python3 -m zipfile -c "pip/greeting/$wheel" greeting.py greeting-1.0.0.dist-info
echo "<!doctype html><a href=\"$wheel\">$wheel</a>" >pip/greeting/index.html
