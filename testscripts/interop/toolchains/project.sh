#!/bin/sh
# Writes a project in the current folder. "make fetch" gets the packages of
# publish.sh, and "make test" builds and tests in each language.
set -eu
lines() { printf '%s\n' "$@"; }
mkdir -p go npm pnpm cargo/src pip c

lines 'module project.test' 'go 1.21' 'require greeting.test v1.0.0' >go/go.mod
cat >go/greeting_test.go <<'END'
package project

import "testing"
import "greeting.test"

func TestGreeting(t *testing.T) { println("go says", greeting.Text) }
END

for manager in npm pnpm; do
	echo "{\"dependencies\": {\"for-$manager\": \"1.0.0\"}, \"scripts\": {\"test\": \"node test.js\"}}" >$manager/package.json
	echo "console.log('$manager says', require('for-$manager'))" >$manager/test.js
done

lines '[package]' 'name = "project"' 'version = "1.0.0"' 'edition = "2021"' '[dependencies]' 'greeting = "1"' >cargo/Cargo.toml
echo '#[test] fn greets() { println!("cargo says {}", greeting::TEXT) }' >cargo/src/lib.rs

cat >pip/test_greeting.py <<'END'
import greeting, unittest

class Greeting(unittest.TestCase):
    def test_text(self):
        print("pip says", greeting.TEXT)
END

lines '#include <stdio.h>' 'int main(void) { return puts("cc says hello") < 0; }' >c/greet.c

cat >Makefile <<'END'
fetch: .venv
	cd go && go mod tidy
	cd npm && npm install
	cd pnpm && pnpm install --no-frozen-lockfile
	cd cargo && cargo fetch
	.venv/bin/pip install --force-reinstall greeting
.venv:
	python3 -m venv .venv
test: c/greet
	c/greet
	cd go && go test -v -vet=off
	cd npm && npm test
	cd pnpm && pnpm test
	cd cargo && cargo test --lib -- --nocapture
	cd pip && ../.venv/bin/python -m unittest
END
