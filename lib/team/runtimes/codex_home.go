package runtimes

import (
	"encoding/base64"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/toml"
	"termlings/lib/sys/xdg"
)

// codexVariables includes those in which the user's providers have their keys.
func codexVariables(user environ.Env) []string {
	names := []string{"OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_ORGANIZATION", "OPENAI_PROJECT", "CODEX_API_KEY", "CODEX_OSS_BASE_URL", "CODEX_OSS_PORT", "CODEX_CA_CERTIFICATE"}
	return append(names, codexProviderKeys(user)...)
}

// The entries of ~/.codex; see [lending].
const (
	codexSettingsEntries = "config.toml *" + profileSuffix + " agents.md agents.override.md skills prompts rules plugins"
	codexStateEntries    = "termlings-*" + profileSuffix + " memories* packages app-server* attachments generated_images automations ambient-* installation_id version.json"
)

func codexPrivateHome(user environ.Env, at Place) (Home, error) {
	folder := codexHome(user)
	config, _ := disk.Settings.ReadText(filepath.Join(folder, "config.toml"))
	hooks, _ := disk.Settings.ReadText(filepath.Join(folder, "hooks.json"))
	home := lending{folder: folder, settings: codexSettingsEntries, state: codexStateEntries, mentions: config + hooks}.borrow(at, "CODEX_HOME")
	home.Read = append(home.Read, disk.WithLinks(filepath.Join(user.Get("HOME"), ".agents", "skills"))...)
	for _, path := range slices.Sorted(maps.Values(home.Copies)) {
		home.Read = append(home.Read, filesNamedBy(path, workspaceOf(user).Project(), at.Connection)...)
	}
	// This is what Codex shows each session. The rest of its memory retells other projects' threads.
	if summary := filepath.Join("memories", "memory_summary.md"); disk.Exists(filepath.Join(folder, summary)) && !at.hasOwn("memories") {
		home.Links["memories"] = filepath.Join(at.Copies, "memories")
		home.Copies[filepath.Join(at.Copies, summary)] = filepath.Join(folder, summary)
	}
	if c := at.Connection; c.Metered() {
		auth, _ := jsonx.Indent(codexAuth{Mode: "apikey", Key: c.Endpoints[0].StandIn})
		home.Files = map[string]string{"auth.json": string(auth)}
	} else if at.Elsewhere {
		home.LoginCopy = filepath.Join(at.Copies, "auth.json")
		home.Links["auth.json"] = home.LoginCopy
	} else if auth := filepath.Join(folder, "auth.json"); disk.Exists(auth) {
		home.Links["auth.json"] = filepath.Join(at.Copies, "auth.json")
		home.Copies[home.Links["auth.json"]] = auth
	}
	if strings.HasPrefix(at.Connection.Provider, codexBedrock) && !at.Connection.Metered() {
		dotEnv, _ := codexDotEnv(user)
		bedrock(dotEnv.Plus(user), "").warnOfLacks(user)
	}
	// Unable to save a new refresh token, it must not spend the old one.
	home.Env = append(home.Env, "CODEX_REFRESH_TOKEN_URL_OVERRIDE=http://127.0.0.1:0/")
	return home, nil
}

// codexOwnFiles keeps a sandboxed agent's login and records in its own folder, if the user has moved theirs.
func codexOwnFiles(l Launch, own []string) (args []string) {
	if l.Confinement == Unconfined {
		return nil
	}
	settings, _ := codexSettings(own, l.usersEnv("CODEX_HOME")) // the connection reports a faulty file
	folder := codexHome(l.Env)
	for _, setting := range [][2]string{{"cli_auth_credentials_store", "file"}, {"sqlite_home", folder}, {"log_dir", filepath.Join(folder, "log")}} {
		if settings.Get(setting[0]) != "" {
			args = append(args, "-c", setting[0]+"="+tomlString(setting[1]))
		}
	}
	return args
}

// namedFile returns the file that a value of the settings file at path names, or "".
func namedFile(path string, v toml.Value) string {
	if !matchesAny("*instructions_file *prompt_file *model_catalog_json agents.*.config_file skills.config.path", v.Key) {
		return ""
	}
	return filepath.Clean(xdg.From(filepath.Dir(path), v.Text))
}

// filesNamedBy returns those that a settings file names, wherever they are, less any with a secret.
func filesNamedBy(path, project string, c Connection) (files []string) {
	if filepath.Ext(path) != ".toml" {
		return nil
	}
	content, _ := disk.Settings.ReadText(path)
	values, _ := toml.Parse(path, content)
	for _, v := range values {
		file := namedFile(path, v)
		if file == "" || !disk.Exists(file) || isWithin(project, file) && disk.Resolve(file) != file {
			continue
		}
		if err := inspect(file, c); err != nil {
			warnWithheld(file, err)
		} else {
			files = append(files, file)
		}
	}
	return files
}

// codexDotEnv returns the variables of Codex's own .env, which win over the shell's. Codex
// takes none of its own from there.
func codexDotEnv(user environ.Env) (env environ.Env, err error) {
	variables, err := environ.Read(filepath.Join(codexHome(user), ".env"))
	for _, v := range variables {
		if !strings.HasPrefix(strings.ToUpper(v.Key), "CODEX_") && v.Key != "HOME" && v.Key != "PATH" {
			env = env.With(v.Key, v.Value)
		}
	}
	return env, err
}

func codexLogin(user environ.Env) []byte {
	content, _ := disk.Settings.Read(filepath.Join(codexHome(user), "auth.json"))
	return content
}

func codexExpiry(user environ.Env) time.Time {
	var auth struct {
		Tokens struct {
			Access string `json:"access_token"`
		} `json:"tokens"`
	}
	var claims struct {
		Expiry float64 `json:"exp"`
	}
	jsonx.Unmarshal(codexLogin(user), &auth)
	if parts := strings.Split(auth.Tokens.Access, "."); len(parts) == 3 {
		payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
		jsonx.Unmarshal(payload, &claims)
	}
	if claims.Expiry == 0 {
		return time.Time{}
	}
	return time.Unix(int64(claims.Expiry), 0)
}

// checkCodex gives any settings the benefit of the doubt, since they can name a
// provider that needs no sign-in, or a keyring that holds it.
func checkCodex(args []string, env environ.Env) error {
	folder := codexHome(env)
	hasSettings := disk.Exists(filepath.Join(folder, "auth.json")) || disk.Exists(filepath.Join(folder, "config.toml")) || disk.Exists(filepath.Join(folder, ".env"))
	if hasSettings || env.Get("OPENAI_API_KEY")+env.Get("CODEX_API_KEY") != "" || HasFlag(args, "--oss", "-c", "--config", "-p", "--profile") {
		return nil
	}
	return notSetUp("codex")
}

// codexSecrets is the whole folder, since its daemon's socket is there too.
func codexSecrets(user environ.Env) []string { return []string{codexHome(user)} }
