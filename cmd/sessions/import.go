package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"termlings/cmd/sessions/internal/caelis"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

type importInput struct {
	Dir string `cli:"dir,arg,required" help:"caelis's folder, usually ~/.caelis, or its folder of sessions"`
	Cwd string `cli:"cwd" value:"DIR" help:"the working folder for sessions whose own is unknown or not on this machine"`
	storeInput
}

func takeOver(c *cli.Call, in importInput) (err error) {
	if in.Cwd != "" {
		if info, err := os.Stat(in.Cwd); err != nil || !info.IsDir() {
			return fmt.Errorf("--cwd is not a folder: %s", in.Cwd)
		} else if in.Cwd, err = filepath.Abs(in.Cwd); err != nil {
			return err
		}
	}
	const whichFolder = "name caelis's folder, which is usually ~/.caelis"
	if _, err := os.ReadDir(in.Dir); err != nil {
		return diag.Hint(err, whichFolder)
	}
	items, err := caelis.Import(in.Dir, in.store(), in.Cwd)
	if err != nil {
		return err
	} else if items == nil {
		return diag.Hint(fmt.Errorf("%s holds no sessions or models of caelis", in.Dir), whichFolder)
	}
	var rows [][]any
	failed := 0
	for _, item := range items {
		rows = append(rows, []any{item.Kind, item.Name, item.Outcome, item.Detail})
		if item.Outcome == caelis.Failed {
			failed++
		}
	}
	if err := c.Print(items, func() { c.Table(nil, rows) }); err != nil || failed == 0 {
		return err
	}
	return diag.Hint(errors.New(text.Count(failed, "item")+" could not be imported"), "mend that and import again; what is here already is kept")
}
