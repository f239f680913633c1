package main

import "log"

func swap(string) { log.Fatal("only Linux makes a call wait") }
