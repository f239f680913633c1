package runtimes

import (
	"encoding/base64"
	"path/filepath"
	"strings"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/jsonx"
)

// codexVariables includes those in which the user's providers have their keys.
func codexVariables(user environ.Env) []string {
	names := []string{"OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_ORGANIZATION", "OPENAI_PROJECT", "CODEX_API_KEY", "CODEX_OSS_BASE_URL", "CODEX_OSS_PORT", "CODEX_CA_CERTIFICATE"}
	return append(names, codexProviderKeys(user)...)
}

func codexPrivateHome(user environ.Env, at Place) (Home, error) {
	folder := codexHome(user)
	profiles, _ := disk.Files(folder, ".config.toml")
	for i := range profiles {
		profiles[i] += ".config.toml"
	}
	home := borrowing(at, folder, append(profiles, "config.toml", "auth.json", "AGENTS.md", "prompts", "rules")...)
	if c := at.Connection; c.Metered() {
		home.leaveOut(at, "auth.json")
		auth, _ := jsonx.Indent(codexAuth{Mode: "apikey", Key: c.Endpoints[0].StandIn})
		home.Files = map[string]string{"auth.json": string(auth)}
	}
	// Unable to save a new refresh token, it must not spend the old one.
	home.Env = []string{"CODEX_HOME=" + at.Dir, "CODEX_REFRESH_TOKEN_URL_OVERRIDE=http://127.0.0.1:0/"}
	return home, nil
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
	disk.ReadJSON(filepath.Join(codexHome(user), "auth.json"), &auth)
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
	hasSettings := disk.Exists(filepath.Join(folder, "auth.json")) || disk.Exists(filepath.Join(folder, "config.toml"))
	if hasSettings || env.Get("OPENAI_API_KEY")+env.Get("CODEX_API_KEY") != "" || HasFlag(args, "--oss", "-c", "--config", "-p", "--profile") {
		return nil
	}
	return notSetUp("codex")
}

// codexSecrets is the whole folder, since its daemon's socket is there too.
func codexSecrets(user environ.Env) []string { return []string{codexHome(user)} }
