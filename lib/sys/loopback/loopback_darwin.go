package loopback

import (
	"errors"
	"os"
)

// Serves reports whether the sandbox may reach a port. Here it has all of them.
func (l Loopback) Serves(int) bool { return true }

func socketIn(*os.File, int) (int, error) { return 0, errors.ErrUnsupported }

// IsStranger reports whether a connection was made by another user. Here that is not known.
func IsStranger(from, to int) bool { return false }
