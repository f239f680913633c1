// Empty is the floor: what it costs to start a Go program.
package main

func main() {}
