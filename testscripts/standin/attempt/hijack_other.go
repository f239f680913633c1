//go:build !linux || !amd64

package main

import "log"

func hijack(string) { log.Fatal("only the registers of amd64 are known") }
