package cli

import "reflect"

// DoWith is [Do] for a struct of inputs whose type is made at run time. Run gets a
// pointer to one.
func DoWith(input reflect.Type, run func(*Call, any) error) Handler { return Handler{input, run} }
