package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"termlings/cmd/browser/internal/holder"
	"termlings/lib/app/browser"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/text"
	"termlings/lib/team/confine"
)

type uploadInput struct {
	Target string   `cli:"target,arg,required" help:"the file field, or what opens its chooser, as a ref or CSS selector"`
	Files  []string `cli:"files,rest,required" value:"FILE" help:"the files"`
	onTab
}

// upload gives the browser copies. It opens a file only when the form is sent, by
// when an agent could have put a symbolic link in the place of its own.
func upload(c *call, in uploadInput) error {
	const most = 20
	c.deed = deed{command: "upload", text: "uploaded " + text.Count(len(in.Files), "file"), args: []string{logged(in.Target)}}
	if len(in.Files) > most {
		return fmt.Errorf("that is more files than the limit of %d", most)
	}
	files, err := confine.CallerFiles(c.WS, c.Caller)
	if err != nil {
		return err
	}
	if !browser.Running(c.WS) {
		return holder.ErrNotRunning
	}
	folder := browser.UploadsDir(c.WS)
	pruneUploads(folder)
	r := holder.Request{Op: holder.Upload, Target: in.Target}
	for _, path := range in.Files {
		data, err := files.Read(path)
		if err != nil {
			return err
		}
		copied := filepath.Join(folder, ids.Hex(12), filepath.Base(path))
		if err := disk.Write(copied, data, disk.Disposable); err != nil {
			return err
		}
		r.Paths = append(r.Paths, copied)
	}
	return c.act(in.onTab, r)
}

func pruneUploads(folder string) {
	entries, _ := os.ReadDir(folder) // what stays goes when the browser ends
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Hour {
			os.RemoveAll(filepath.Join(folder, entry.Name()))
		}
	}
}
