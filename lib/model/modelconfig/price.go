package modelconfig

import "termlings/lib/sys/jsonx"

// A Price is what the user says that a model costs, in US dollars for a million tokens.
type Price struct {
	Input      *float64     `json:"input,omitempty"`
	Output     *float64     `json:"output,omitempty"`
	CacheRead  *float64     `json:"cacheRead,omitempty"`
	CacheWrite *float64     `json:"cacheWrite,omitempty"`
	Unknown    jsonx.Object `json:",unknown"`
}
