package main

import "log"

func swap(string) { log.Fatal("only Linux makes a call wait") }

func linger(string, string) { log.Fatal("only Linux makes a call wait") }

func randomCalls(string, []string) { log.Fatal("only Linux makes a call wait") }

func landlocked([]string) { log.Fatal("only Linux has Landlock") }

func openOverlay() { log.Fatal("only Linux has overlays") }
