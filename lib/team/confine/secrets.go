package confine

import (
	"errors"
	"os"
	"path/filepath"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/team/workspace"
)

// SecretsVariable gives an agent the path of its [SecretsFile].
const SecretsVariable = "TERMLINGS_SECRETS"

func secretsDir(ws workspace.Dir, slug string) string {
	return filepath.Join(AgentDir(ws, slug), "secrets")
}

// SecretsFile returns the .env file of the variables that the operator has given to
// one agent. It is in no work tree, and that agent alone can read it.
func SecretsFile(ws workspace.Dir, slug string) string {
	return filepath.Join(secretsDir(ws, slug), "env")
}

// loader is what bash runs as it starts, so a secret arrives with no restart.
const loader = `if [ -f "$` + SecretsVariable + `" ]; then set -a; . "$` + SecretsVariable + `"; set +a; fi` + "\n"

func loaderFile(ws workspace.Dir, slug string) string {
	return filepath.Join(secretsDir(ws, slug), "load")
}

// makeSecretsDir is for a start, since a sandbox is granted only what exists then.
func makeSecretsDir(ws workspace.Dir, slug string) error {
	if disk.Exists(loaderFile(ws, slug)) {
		return nil
	}
	return errors.Join(os.MkdirAll(secretsDir(ws, slug), 0o700), disk.Write(loaderFile(ws, slug), []byte(loader), disk.Secret))
}

// Secrets returns the variables of an agent's [SecretsFile], and those that lead to it.
func Secrets(ws workspace.Dir, slug string) (environ.Env, error) {
	variables, err := environ.Read(SecretsFile(ws, slug))
	env := environ.Env{SecretsVariable + "=" + SecretsFile(ws, slug), "BASH_ENV=" + loaderFile(ws, slug)}
	for _, v := range variables {
		env = env.With(v.Key, v.Value)
	}
	return env, err
}
