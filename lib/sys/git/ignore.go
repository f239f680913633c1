package git

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
)

// Ignore adds to the file of patterns at path whichever of patterns it lacks.
func Ignore(path string, patterns []string) error {
	data, err := disk.Settings.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	content := string(data)
	lines := strings.Split(strings.ReplaceAll(content, "\r\n", "\n"), "\n")
	missing := slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool {
		return slices.Contains(lines, pattern) || slices.Contains(lines, strings.TrimPrefix(pattern, "/")) || slices.Contains(lines, "*")
	})
	if len(missing) == 0 {
		return nil
	}
	if content != "" && !strings.HasSuffix(content, "\n") {
		content += "\n"
	}
	return disk.Write(path, []byte(content+strings.Join(missing, "\n")+"\n"), disk.Durable)
}
