package provider

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"syscall"
	"time"

	"termlings/lib/model/modelconfig"
	"termlings/lib/proto/httpretry"
	"termlings/lib/sys/diag"
)

func mentions(e *httpretry.Error, signs ...string) bool {
	said := strings.ToLower(e.Code + " " + e.Message)
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(said, sign) })
}

// streamError is an error that came after a status of 200.
func streamError(data []byte) *httpretry.Error {
	e := httpretry.Parse(data)
	e.Retry = slices.ContainsFunc(strings.Fields(e.Code), func(code string) bool {
		return code == "429" || len(code) == 3 && code[0] == '5'
	}) || e.Wait > 0 || isRateLimit(e) || mentions(e, "overloaded", "server_error", "api_error", "timeout", "unavailable")
	return e
}

func isRateLimit(e *httpretry.Error) bool {
	return e.Status == 429 || mentions(e, "rate limit", "rate_limit", "per min", "too many requests", "throttl", "please wait")
}

// outOfCredit reports an account that has reached a limit which no wait lifts.
func outOfCredit(e *httpretry.Error) bool {
	return e.Status == 402 || bytes.Contains(e.Body, []byte("spend_limit_")) || // Anthropic's code is among the details
		mentions(e, "insufficient_quota", "credit_balance", "usage_limit_exceeded", "credit balance", "insufficient balance", "api usage limits")
}

func (c *client) classify(e *httpretry.Error) {
	service := cmp.Or(c.Behind, c.BaseURL)
	local := strings.Contains(service, "//localhost") || strings.Contains(service, "//127.") || strings.Contains(service, "//[::1]")
	lasting := e.Status == 500 && mentions(e, "not supported", "must alternate", "--jinja") // llama.cpp's answer to a bad request
	if lasting || isOverflow(e) || outOfCredit(e) || local && errors.Is(e, syscall.ECONNREFUSED) {
		e.Retry = false
	}
	if e.Retry && e.Wait == 0 && mentions(e, "per min") { // the usual waits add up to less than a minute
		e.Wait = 15 * time.Second
	}
}

// explain adds the next step to a failure.
func (c *client) explain(e *httpretry.Error) error {
	preset, _ := modelconfig.FindPreset(c.Provider)
	ollama := c.Provider == "ollama"
	switch {
	case e.Status == 402 && strings.HasPrefix(e.Message, "termlings: "): // the team's budget, with its own next step
		return e
	case outOfCredit(e):
		return diag.Hint(e, "the account is out of credit or at its spending cap; see its billing page, or choose another model")
	case e.Status == 401 && c.Key == "" && len(preset.KeyVariables) > 0:
		return diag.Hint(e, "no key was sent; set %s, or type /connect in 'termlings console'", preset.KeyVariables[0])
	case e.Status == 401 || mentions(e, "api key not valid", "api key expired"):
		return diag.Hint(e, "check the key in %s, or type /connect in 'termlings console' to give another", c.KeySource)
	case e.Status == 403:
		return diag.Hint(e, "check that the key may use this model, and that the service is open to your region")
	case ollama && e.Unsent:
		return diag.Hint(e, "start Ollama with 'ollama serve', or set OLLAMA_HOST to where it runs")
	case e.Unsent:
		return diag.Hint(e, "check that the server is running and its address is right, and HTTPS_PROXY if you need a proxy")
	case ollama && e.Status == 404 && mentions(e, "model"):
		return diag.Hint(e, "get the model with 'ollama pull %s'", c.Name)
	case mentions(e, "model_not_found", "not a valid model", "model not exist") || e.Status == 404 && mentions(e, "model"):
		return diag.Hint(e, "check the name %q; /connect in 'termlings console' lists the models that the key may use", c.Name)
	case e.Status == 404 || e.Status == 405 || e.Status/100 == 3 || mentions(e, "not an event stream"):
		return diag.Hint(e, "check the base address; for an OpenAI-compatible server it usually ends in /v1")
	case mentions(e, "/v1/responses"):
		return diag.Hint(e, "use openai/%s, which speaks the Responses API", c.Name)
	case mentions(e, "does not support tools"):
		return diag.Hint(e, "choose a model that can call tools")
	case e.Retry:
		return diag.Hint(e, "try again later, or choose another model")
	}
	return e
}
