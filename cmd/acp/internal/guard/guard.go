// Package guard recognises commands that destroy too much to be run unasked.
// It catches mistakes; against intent there is only the sandbox.
package guard

import (
	"path"
	"slices"
	"strings"

	"termlings/lib/sys/xdg"
)

// DiscardsWork is the mildest harm: it is everyday use of git, and stays within
// the work tree.
const DiscardsWork = "it discards uncommitted work; git stash keeps it"

// Check returns what is destructive about a script, or "". That is [DiscardsWork]
// only if there is nothing worse.
func Check(script string) string { return check(script, 0) }

func check(script string, depth int) (mildest string) {
	const tooDeep = "it nests shells too deeply to be checked"
	if depth > deepest {
		return tooDeep
	}
	commands, ok := parse(script)
	if !ok {
		return tooDeep
	}
	downloading := false // this pipeline has fetched something
	for i, c := range commands {
		name, args, elevated := unwrap(c.words)
		downloading = downloading && c.piped || isDownload(name)
		scripts := scriptsOf(name, args, c)
		switch {
		case isShell(name) && downloading && len(operands(args)) == 0, isShell(name) && downloading && has(args, "s"), runsDownload(name, args, c):
			return "it feeds a download to a shell; save the script and read it first"
		case name == "su" && len(scripts) == 0, elevated && (name == "" || name == "su" || isShell(name) && len(operands(args)) == 0 && !c.piped && c.input == ""):
			return "it opens a root shell"
		case i >= 2 && c.piped && isForkBomb(commands[i-2:i+1]):
			return "it is a fork bomb"
		}
		harms := []string{harmOf(name, args, c.redirects)}
		for _, inner := range slices.Concat(scripts, c.inner) {
			harms = append(harms, check(inner, depth+1))
		}
		for _, harm := range harms {
			if harm == DiscardsWork {
				mildest = harm
			} else if harm != "" {
				return harm
			}
		}
	}
	return mildest
}

// Sleeps reports whether a script runs sleep.
func Sleeps(script string) bool {
	commands, _ := parse(script)
	return slices.ContainsFunc(commands, func(c *command) bool {
		name, _, _ := unwrap(c.words)
		return name == "sleep"
	})
}

func oneOf(word, words string) bool { return slices.Contains(strings.Fields(words), word) }

func isShell(name string) bool    { return oneOf(name, "sh bash zsh dash ksh fish") }
func isDownload(name string) bool { return name == "curl" || name == "wget" }

// isForkBomb recognises f(){ f|f& }, whatever f is called.
func isForkBomb(three []*command) bool {
	name := three[2].words
	return len(name) == 1 && slices.Equal(three[0].words, name) &&
		(slices.Equal(three[1].words, []string{"{", name[0]}) || slices.Equal(three[1].words, []string{"{" + name[0]}))
}

// runsDownload recognises sh -c "$(curl …)" and bash <(curl …).
func runsDownload(name string, args []string, c *command) bool {
	if words := operands(args); !isShell(name) && !oneOf(name, "eval source .") || len(words) > 0 && words[0] != substitution {
		return false
	}
	return slices.ContainsFunc(c.inner, func(script string) bool {
		commands, _ := parse(script)
		return slices.ContainsFunc(commands, func(c *command) bool {
			name, _, _ := unwrap(c.words)
			return isDownload(name)
		})
	})
}

// scriptsOf returns the text that a command would run as a script.
func scriptsOf(name string, args []string, c *command) []string {
	if name == "eval" {
		return []string{strings.Join(args, " ")}
	}
	if !isShell(name) && name != "su" {
		return nil
	}
	if i := slices.IndexFunc(args, func(arg string) bool { return has([]string{arg}, "c") }); i >= 0 && i+1 < len(args) {
		return args[i+1 : i+2]
	}
	if c.input != "" && len(operands(args)) == 0 {
		return []string{c.input}
	}
	return nil
}

// unwrap finds the program behind keywords, assignments and programs that run another.
func unwrap(words []string) (name string, args []string, elevated bool) {
	for len(words) > 0 {
		name, words = words[0], words[1:]
		if strings.Contains(name, "=") || oneOf(name, "{ ! if then elif else while until do") {
			continue
		}
		name = path.Base(name)
		if !oneOf(name, "env sudo doas nohup time command builtin exec nice timeout setsid stdbuf xargs") {
			return name, words, elevated
		}
		valued := map[string]string{"sudo": "-u -g -h -p -C -D", "doas": "-u", "env": "-u -C", "nice": "-n", "timeout": "-s -k", "xargs": "-I -n -P -L -d"}[name]
		options := words
		words = skipOptions(words, valued)
		options = options[:len(options)-len(words)]
		switch {
		case name == "command" && has(options, "vV"):
			return name, nil, false
		case name == "timeout" && len(words) > 0:
			words = words[1:]
		case name == "sudo" || name == "doas":
			elevated = len(words) > 0 || has(options, "is", "--login", "--shell")
		}
	}
	return "", nil, elevated
}

// skipOptions drops leading options, of which those in valued take a word.
func skipOptions(words []string, valued string) []string {
	for len(words) > 0 && strings.HasPrefix(words[0], "-") {
		if oneOf(words[0], valued) && len(words) > 1 {
			words = words[1:]
		}
		words = words[1:]
	}
	return words
}

// has reports whether the options include one of these letters or long forms.
func has(args []string, letters string, long ...string) bool {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		if slices.Contains(long, arg) || len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && strings.ContainsAny(arg[1:], letters) {
			return true
		}
	}
	return false
}

func operands(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
}

func harmOf(name string, args, redirects []string) string {
	starts := func(words []string, prefixes ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
		})
	}
	switch {
	case starts(redirects, "/dev/tcp/", "/dev/udp/"), oneOf(name, "nc ncat netcat") && has(args, "e", "--exec", "--sh-exec"):
		return "it can connect a shell to the network"
	case slices.ContainsFunc(redirects, isDisk), name == "dd" && slices.ContainsFunc(args, writesDevice):
		return "it overwrites a device"
	case has(args, "", "--help", "--version"):
	case name == "yes" && slices.Contains(redirects, "/dev/null"):
		return "it never ends"
	case oneOf(name, "mkfs wipefs shred"), strings.HasPrefix(name, "mkfs."):
		return name + " destroys data for good"
	case name == "setcap":
		return "it gives a program privileges"
	case oneOf(name, "shutdown reboot halt poweroff"), name == "systemctl" && starts(args, "reboot", "halt", "poweroff"):
		return "it stops the machine"
	case name == "kill" && len(args) > 0 && !has(args[:1], "0l") && oneOf(args[len(args)-1], "1 -1"):
		return "it signals init or every process"
	case name == "git":
		return gitHarm(skipOptions(args, "-C -c --git-dir --work-tree --namespace"))
	case sweeps(name, args):
		return "it sweeps through the whole of a root, home or current folder; name what is to go"
	}
	return ""
}

func isDisk(file string) bool {
	return slices.ContainsFunc(strings.Fields("sd hd vd xvd nvme mmcblk disk mapper/"), func(kind string) bool { return strings.HasPrefix(file, "/dev/"+kind) })
}

func writesDevice(arg string) bool {
	device, ok := strings.CutPrefix(arg, "of=/dev/")
	return ok && !oneOf(device, "null zero stdout stderr") && !strings.HasPrefix(device, "shm/") && !strings.HasPrefix(device, "fd/")
}

func gitHarm(words []string) string {
	if len(words) == 0 {
		return ""
	}
	switch action, args := words[0], words[1:]; {
	case action == "reset" && has(args, "", "--hard"):
		return DiscardsWork
	case has(args, "n", "--dry-run"):
	case action == "clean" && has(args, "f", "--force") && has(args, "x") && has(args, "d"):
		return "it deletes every untracked and ignored file"
	case action == "push" && (has(args, "f", "--force") || slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "+") })):
		return "it can overwrite other people's commits; --force-with-lease checks first"
	}
	return ""
}

func sweeps(name string, args []string) bool {
	switch name {
	case "rm":
		return has(args, "rR", "--recursive") && slices.ContainsFunc(operands(args), isTop)
	case "chmod", "chown", "chgrp":
		return has(args, "R", "--recursive") && slices.ContainsFunc(operands(args), isTop)
	case "rmdir":
		return slices.ContainsFunc(operands(args), isTop)
	case "find":
		narrowed := slices.ContainsFunc(args, func(arg string) bool {
			return oneOf(arg, "-name -iname -path -ipath -regex -iregex -empty -newer -mtime -mmin -size")
		})
		return slices.Contains(args, "-delete") && !narrowed && (strings.HasPrefix(args[0], "-") || slices.ContainsFunc(args, isTop))
	}
	return false
}

func isTop(target string) bool {
	if target == "" {
		return false
	}
	target = path.Clean(target)
	if path.Base(target) == "*" && target != "*" {
		target = path.Dir(target)
	}
	return oneOf(target, "/ ~ $HOME ${HOME} . /root /home /Users /etc /usr /var") || path.Base(target) == ".." || target == xdg.Home()
}
