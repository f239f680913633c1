// Package media owns the jobs that have Gemini make images and videos. A job is
// stored before its request leaves, and that request is never sent twice.
package media

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"termlings/lib/app/records"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/activity"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
	"termlings/lib/team/workspace"
)

// The statuses of a job.
const (
	queued    = "queued" // while its request is under way
	running   = "running"
	completed = "completed"
	failed    = "failed"
)

type job struct {
	ID          string  `json:"id"`
	Type        string  `json:"type"`
	Provider    string  `json:"provider"`
	Model       string  `json:"model"`
	Status      string  `json:"status"`
	Prompt      string  `json:"prompt"`
	CreatedAt   int64   `json:"createdAt" jsonx:"truncate"`
	CreatedBy   string  `json:"createdBy,omitempty"`
	UpdatedAt   int64   `json:"updatedAt" jsonx:"truncate"`
	SourceImage *file   `json:"sourceImage,omitempty"`
	Out         string  `json:"requestedOutputPath,omitempty"`
	Options     options `json:"options,omitzero"`
	Operation   string  `json:"providerOperationName,omitempty"`
	Output      *file   `json:"output,omitempty"`
	// Error is why the job failed, or else what last went wrong with it.
	Error   string       `json:"error,omitempty"`
	Unknown jsonx.Object `json:",unknown"`
}

type options struct {
	Image      string       `json:"image,omitempty"`
	Aspect     string       `json:"aspect,omitempty"`
	Duration   string       `json:"duration,omitempty"`
	Resolution string       `json:"resolution,omitempty"`
	Unknown    jsonx.Object `json:",unknown"`
}

type file struct {
	Path      string       `json:"path"`
	MimeType  string       `json:"mimeType"`
	SizeBytes int          `json:"sizeBytes,omitempty"`
	FromJobID string       `json:"fromJobId,omitempty"`
	Unknown   jsonx.Object `json:",unknown"`
}

func jobs(ws workspace.Dir, kind string) records.Folder[job] {
	return records.Folder[job]{Dir: ws.Path("store", "media", "jobs"), Noun: kind + " job", List: kind + " list"}
}

// jobsOf returns the jobs of one kind, the newest first.
func jobsOf(ws workspace.Dir, kind string) ([]job, error) {
	all, err := jobs(ws, kind).All()
	all = slices.DeleteFunc(all, func(j job) bool { return j.Type != kind })
	slices.SortStableFunc(all, func(a, b job) int { return cmp.Compare(b.CreatedAt, a.CreatedAt) })
	return all, err
}

func find(ws workspace.Dir, kind, typed string) (j job, err error) {
	folder, id, err := records.Locate([]records.Folder[job]{jobs(ws, kind)}, typed)
	if err == nil {
		j, err = folder.Get(id)
	}
	if err == nil && j.Type != kind {
		err = fmt.Errorf("%s is no %s job", j.ID, kind)
	}
	return j, err
}

// outputPath goes by name alone, since the workspace may have moved.
func (j job) outputPath(ws workspace.Dir) string {
	if j.Output == nil {
		return ""
	}
	return ws.Path("store", "media", "outputs", filepath.Base(j.Output.Path))
}

// ImagePath returns the file that an image job made.
func ImagePath(ws workspace.Dir, id string) (string, error) {
	j, err := find(ws, "image", id)
	if err == nil && j.Output == nil {
		err = fmt.Errorf("%s is %s, and has no image", j.ID, j.Status)
	}
	return j.outputPath(ws), err
}

// hold keeps others from working on a job.
func hold(ws workspace.Dir, id string, acquire func(string) (*disk.Lock, error)) (*disk.Lock, error) {
	path, err := disk.Child(jobs(ws, "").Dir, id, ".work")
	if err != nil {
		return nil, err
	}
	return acquire(path)
}

const unclear = "; it may have been billed, and is not sent again"

// settled fails a job whose submitter died.
func settled(c *gate.Call, j job) (job, error) {
	if j.Status != queued {
		return j, nil
	}
	lock, err := hold(c.WS, j.ID, disk.TryLock)
	if errors.Is(err, disk.ErrLocked) {
		return j, nil
	} else if err != nil {
		return j, err
	}
	defer lock.Release()
	if j, err = jobs(c.WS, j.Type).Get(j.ID); err != nil || j.Status != queued {
		return j, err
	}
	err = j.move(c, failed, errors.New("the command ended before the answer came"+unclear))
	return j, err
}

// move stores a job that the caller holds, and logs a change of status.
func (j *job) move(c *gate.Call, status string, problem error) error {
	changed := status != j.Status
	j.Status = status
	j.UpdatedAt = records.Now()
	j.Error = ""
	if problem != nil {
		j.Error = problem.Error()
	}
	if err := jobs(c.WS, j.Type).Put(j.ID, *j); err != nil || !changed {
		return err
	}
	event := map[string]string{running: "started", completed: completed, failed: failed}[status]
	activity.Log(c.WS, c.Caller, activity.Entry{
		App: "media", Kind: j.Type + "." + event, Result: map[string]string{completed: "success", failed: "error"}[status],
		Text: fmt.Sprintf("%s %s %s: %s", j.Type, j.ID, event, text.Cut(text.Line(j.Prompt), 80)), Meta: struct {
			JobID string `json:"jobId"`
			Model string `json:"model"`
			Error string `json:"error,omitempty"`
		}{j.ID, j.Model, j.Error}})
	return nil
}

// complete keeps what was paid for, whatever becomes of the copy.
func (j *job) complete(c *gate.Call, data []byte, mimeType string) error {
	extension := map[string]string{"image/png": ".png", "image/jpeg": ".jpg", "image/webp": ".webp", "image/gif": ".gif", "video/mp4": ".mp4"}[mimeType]
	path, err := disk.Child(c.WS.Path("store", "media", "outputs"), j.ID, cmp.Or(extension, ".bin"))
	if err == nil {
		err = disk.Write(path, data, disk.Durable)
	}
	if err != nil {
		return err
	}
	j.Output = &file{Path: path, MimeType: mimeType, SizeBytes: len(data)}
	if j.Out != "" {
		var files confine.Files
		if files, err = confine.AuthorFiles(c.WS, cmp.Or(j.CreatedBy, c.Caller.Address())); err == nil {
			err = files.Write(j.Out, data)
		}
		if err != nil {
			err = fmt.Errorf("the %s is at %s, but could not be copied: %w", j.Type, path, err)
		}
	}
	return j.move(c, completed, err)
}
