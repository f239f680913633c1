package runtimes

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/hosts"
	"termlings/lib/sys/pattern"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
	"termlings/lib/sys/xdg"
)

// A cloud is a provider that a runtime signs in to by itself, with the user's account there.
// Such an account opens more than a model, so the operator has to grant it.
type cloud struct {
	name  string
	hosts hosts.List
	// env holds no secret, and is given.
	env environ.Env
	// needs are the variables and files of the account.
	needs sandbox.Grants
}

const regionName pattern.Regexp = `(?m)^\s*(?:sso_)?region\s*=\s*([a-z0-9-]+)`

// bedrock takes region from the runtime's settings, or "".
func bedrock(user environ.Env, region string) *cloud {
	c := &cloud{name: "Bedrock", env: user.Only([]string{"AWS_REGION", "AWS_DEFAULT_REGION", "AWS_PROFILE", "AWS_CA_BUNDLE"})}
	c.env = c.env.With("AWS_EC2_METADATA_DISABLED", "true") // no sandbox reaches that address
	folder := filepath.Join(user.Get("HOME"), ".aws")
	regions := []string{cmp.Or(region, user.Get("AWS_REGION"), user.Get("AWS_DEFAULT_REGION"), "us-east-1")}
	services := []string{"bedrock-runtime.%s.amazonaws.com", "bedrock.%s.amazonaws.com", "bedrock-mantle.%s.api.aws"}
	switch {
	case user.Get("AWS_BEARER_TOKEN_BEDROCK") != "":
		c.needs.Keep = []string{"AWS_BEARER_TOKEN_BEDROCK"}
	case user.Get("AWS_ACCESS_KEY_ID") != "":
		c.needs.Keep = user.Only([]string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"}).Keys()
	default:
		c.needFiles(user, "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE")
		c.needs.Keep = append(c.needs.Keep, user.Only([]string{"AWS_ROLE_ARN"}).Keys()...)
		if disk.Exists(folder) {
			c.needs.Read = append(c.needs.Read, folder)
		} else if len(c.needs.Read) == 0 {
			c.needs.Keep = []string{"AWS_BEARER_TOKEN_BEDROCK"}
		}
		services = append(services, "sts.%s.amazonaws.com", "portal.sso.%s.amazonaws.com", "oidc.%s.amazonaws.com")
		config, _ := disk.Settings.ReadText(cmp.Or(user.Get("AWS_CONFIG_FILE"), filepath.Join(folder, "config")))
		for _, match := range regionName.Compiled().FindAllStringSubmatch(config, -1) {
			regions = append(regions, match[1])
		}
	}
	for _, region := range append(regions, user.Get("ANTHROPIC_SMALL_FAST_MODEL_AWS_REGION")) {
		for _, service := range services {
			c.reach("https://" + fmt.Sprintf(service, region))
		}
	}
	return c
}

func vertex(user environ.Env) *cloud {
	regions := user.Only([]string{"CLOUD_ML_REGION", "VERTEX_REGION_*"})
	c := &cloud{name: "Vertex AI", env: regions.Plus(user.Only([]string{"GCLOUD_PROJECT", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_QUOTA_PROJECT"}))}
	c.env = c.env.With("METADATA_SERVER_DETECTION", "none") // no sandbox reaches that address
	c.needFiles(user, "GOOGLE_APPLICATION_CREDENTIALS")
	if len(c.needs.Read) == 0 {
		c.needs.Read = []string{filepath.Join(user.Get("HOME"), ".config", "gcloud", "application_default_credentials.json")}
	}
	c.reach("https://oauth2.googleapis.com https://www.googleapis.com https://sts.googleapis.com https://iamcredentials.googleapis.com")
	regions = regions.With("CLOUD_ML_REGION", cmp.Or(user.Get("CLOUD_ML_REGION"), "us-east5"))
	for _, key := range regions.Keys() {
		switch region := regions.Get(key); region {
		case "global":
			c.reach("https://aiplatform.googleapis.com")
		case "us", "eu":
			c.reach("https://aiplatform." + region + ".rep.googleapis.com")
		default:
			c.reach("https://" + region + "-aiplatform.googleapis.com")
		}
	}
	return c
}

func foundry(user environ.Env) *cloud {
	c := &cloud{name: "Foundry"}
	c.reach("https://" + user.Get("ANTHROPIC_FOUNDRY_RESOURCE") + ".services.ai.azure.com")
	if user.Get("ANTHROPIC_FOUNDRY_API_KEY") == "" {
		c.reach("https://login.microsoftonline.com")
		c.needs.Keep = user.Only([]string{"AZURE_CLIENT_ID", "AZURE_CLIENT_SECRET", "AZURE_TENANT_ID"}).Keys()
		if len(c.needs.Keep) == 0 {
			c.needs.Read = []string{filepath.Join(user.Get("HOME"), ".azure")}
		}
	}
	return c
}

// reach adds the hosts of addresses, but for one that lacks a part because a variable is not set.
func (c *cloud) reach(addresses string) {
	if strings.Contains(addresses, "..") || strings.Contains(addresses, "/.") {
		return
	}
	for _, host := range hosts.ListOf(hosts.InText(addresses)) {
		if !slices.Contains(c.hosts, host) {
			c.hosts = append(c.hosts, host)
		}
	}
}

// needFiles is for variables that name a file of the account.
func (c *cloud) needFiles(user environ.Env, variables ...string) {
	for _, variable := range variables {
		if path := user.Get(variable); path != "" {
			c.needs.Read = append(c.needs.Read, path)
			c.env = c.env.With(variable, path)
		}
	}
}

// connect adds the cloud to a connection.
func (c *cloud) connect(to *Connection) {
	to.Hosts = append(to.Hosts, c.hosts...)
	to.Env = to.Env.Plus(c.env)
}

// warnOfLacks names the grants that the agent still needs. User holds what it is given,
// over the operator's own variables.
func (c *cloud) warnOfLacks(user environ.Env) {
	ws := workspaceOf(user)
	var file struct {
		sandbox.Grants
		Agents map[string]sandbox.Grants `json:"agents"`
	}
	disk.Settings.ReadJSON(ws.Path("sandbox.json"), &file) // the choice of a wall has checked it
	own := file.Agents[user.Get("TERMLINGS_AGENT_SLUG")]
	operators, _ := ws.Environ()
	var commands []string
	for _, key := range c.needs.Keep {
		if user.Get(key) == operators.Get(key) && !environ.Matches(slices.Concat(file.Keep, own.Keep), key) {
			commands = append(commands, "termlings allow keep "+key)
		}
	}
	for _, path := range c.needs.Read {
		holds := func(granted string) bool { return isWithin(xdg.From(ws.Project(), granted), path) }
		if !slices.ContainsFunc(slices.Concat(file.Read, file.Write, own.Read, own.Write), holds) {
			commands = append(commands, "termlings allow read "+text.Quote(path))
		}
	}
	if len(commands) > 0 {
		diag.Warnf("%s cannot sign in to %s until you grant it your account, which it can then read:\n  %s",
			user.Get("TERMLINGS_AGENT_SLUG"), c.name, strings.Join(commands, "\n  "))
	}
}
