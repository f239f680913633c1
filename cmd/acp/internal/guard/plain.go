package guard

import (
	"path"
	"strings"
	"unicode/utf8"
)

// Plain splits a script into its commands, each a list of words with their quotes.
// It fails unless that is all there is to the script: commands joined by &&, ||,
// |, ; or line breaks, with no expansion, assignment or keyword, and no
// redirection that could touch a file. Unlike [Check], it refuses what it does not
// know, so its result can be trusted against intent.
func Plain(script string) (commands [][]string, ok bool) {
	var words []string
	finish := func() {
		if words != nil {
			commands = append(commands, words)
		}
		words = nil
	}
	for p := (parser{rest: script}); p.rest != ""; {
		switch {
		case p.take(" ", "\t"):
		case p.take("&&", "||", "|", ";", "\n"):
			finish()
		case words != nil && p.take("2>&1", ">/dev/null", "2>/dev/null"):
			if !endsWord(p.rest) {
				return nil, false
			}
		default:
			word := plainWord(p.rest)
			p.rest = p.rest[len(word):]
			if word == "" || !endsWord(p.rest) || words == nil && !isProgram(word) {
				return nil, false
			}
			words = append(words, word)
		}
	}
	finish()
	return commands, commands != nil && utf8.ValidString(script)
}

func endsWord(rest string) bool { return rest == "" || strings.IndexByte(" \t\n;|&", rest[0]) >= 0 }

func isAlphanumeric(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9'
}

// plainWord returns the start of s, as far as the shell reads it as one word and
// expands nothing but file names.
func plainWord(s string) string {
	size := 0
	for size < len(s) {
		c := s[size]
		if isAlphanumeric(c) || c >= utf8.RuneSelf || strings.IndexByte("-_./:=@%+,~^*?", c) >= 0 {
			size++
			continue
		}
		inside, _, closed := strings.Cut(s[size+1:], string(c))
		if !closed || c != '\'' && (c != '"' || strings.ContainsAny(inside, "$`\\")) {
			break
		}
		size += len(inside) + len(`''`)
	}
	return s[:size]
}

func isProgram(word string) bool {
	const keywords = "if then elif else fi while until for select case esac in do done function time coproc"
	return !oneOf(word, keywords) && !strings.ContainsAny(word, `'"=*?%`)
}

// Prefix returns the words of a plain command that say what it does, such as "go
// test". It is nil if other arguments could make it do anything else.
func Prefix(words []string) []string {
	const (
		// These run what their arguments say.
		interpreters = "sh bash zsh dash ksh csh tcsh fish pwsh busybox awk gawk mawk sed perl ruby python pypy ipython node nodejs tsx ts-node " +
			"php lua tclsh expect osascript java Rscript R julia sqlite gdb lldb vi vim nvim emacs " +
			"env sudo doas su pkexec runuser nohup nice ionice chrt taskset time timeout setsid stdbuf flock chroot unshare nsenter systemd-run " +
			"script tmux screen parallel xargs watch strace caffeinate xcrun direnv nix-shell"
		// So do these, or they change the shell, or harm what they are aimed at.
		anything = interpreters + " command builtin exec eval source . find ssh scp rsync tar curl wget nc socat open xdg-open " +
			"cd pushd export declare typeset local readonly let read mapfile printf test set shopt alias trap hash enable " +
			"rm mv cp ln dd tee install chmod chown kill pkill killall"
		// These do too much without the word that follows them.
		families = "git go cargo npm pnpm yarn bun deno npx uvx bunx docker podman kubectl gh glab aws gcloud az pip uv poetry bundle " +
			"terraform helm brew apt apt-get dnf systemctl dotnet make just pipx pipenv pdm hatch conda mise rustup nix"
		groups = "run exec x dlx compose container image tool pr issue repo release workflow stash remote submodule worktree"
		// After a family, these too run what their arguments say.
		runners = "config api rebase bisect eval"
	)
	isName := func(i int) bool {
		return i < len(words) && words[i][0] >= 'a' && words[i][0] <= 'z' && !strings.ContainsAny(words[i], `'"./=*?`)
	}
	unversioned := func(i int) string { return strings.TrimRight(path.Base(words[i]), "0123456789.") }
	program := unversioned(0)
	switch {
	case program == "", oneOf(program, anything):
		return nil
	case !oneOf(program, families):
		return words[:1]
	case !isName(1), oneOf(words[1], runners), oneOf(unversioned(1), interpreters):
		return nil
	case !oneOf(words[1], groups) && !oneOf(program, "aws gcloud az"):
		return words[:2]
	case isName(2) && !oneOf(unversioned(2), anything) && !oneOf(words[2], "run exec foreach"):
		return words[:3]
	}
	return nil
}
