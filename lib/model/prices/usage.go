package prices

import "termlings/lib/model/conversation"

// TokensOf returns what is billed of a request by the built-in runtime.
func TokensOf(used conversation.Usage) Tokens {
	fresh := max(used.Input-used.Cached-used.CacheWrite, 0)
	return Tokens{Input: int64(fresh), Output: int64(used.Output), CacheRead: int64(used.Cached), CacheWrite: int64(used.CacheWrite)}
}
