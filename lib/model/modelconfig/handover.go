package modelconfig

import (
	"fmt"
	"strings"
	"time"

	"termlings/lib/sys/environ"
	"termlings/lib/sys/jsonx"
)

// handoverVariable carries one model into a sandbox, which hides the user's
// config and the other keys in it.
const handoverVariable = "TERMLINGS_MODEL"

// A handover is a Model with the fields that are never printed.
type handover struct {
	Model
	Key            string            `json:"key"`
	Headers        map[string]string `json:"headers"`
	Body           jsonx.Object      `json:"body"`
	APIVersion     string            `json:"apiVersion"`
	Idle           time.Duration     `json:"idle"`
	ThinkingBudget int               `json:"thinkingBudget"`
}

// Handover returns a KEY=value under which [Resolve] gives m, by its alias and as
// the default. It holds m's key, and is one of [KeyVariables].
func (m Model) Handover() string {
	data, _ := jsonx.Marshal(handover{m, m.Key, m.Headers, m.Body, m.APIVersion, m.Idle, m.ThinkingBudget}) // Body was read as JSON
	return handoverVariable + "=" + string(data)
}

// Through returns m as it is called through a proxy at baseURL.
func (m Model) Through(baseURL string) Model {
	m.Behind = originOf(m.BaseURL)
	m.BaseURL = baseURL
	return m
}

func handedOver(name string, env environ.Env) (m Model, found bool, err error) {
	var h handover
	if encoded := env.Get(handoverVariable); encoded == "" {
		return m, false, nil
	} else if err := jsonx.Unmarshal([]byte(encoded), &h); err != nil {
		return m, false, fmt.Errorf("%s: %w", handoverVariable, err)
	}
	m = h.Model
	m.Key = h.Key
	m.KeySource = "the operator's settings"
	m.Headers = h.Headers
	m.Body = h.Body
	m.APIVersion = h.APIVersion
	m.Idle = h.Idle
	m.ThinkingBudget = h.ThinkingBudget
	m.recall()
	name = strings.TrimSpace(name)
	return m, name == "" || strings.EqualFold(name, m.Alias) || strings.EqualFold(name, m.Provider+"/"+m.Name), nil
}
