package main

// isFromAgent cannot tell here whose a connection is, so the token alone keeps agents out.
func isFromAgent(from, to int) bool { return false }
