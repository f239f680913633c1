package media

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strconv"
	"strings"
	"time"

	"termlings/lib/app/records"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/text"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
)

const (
	pollInterval = 10 * time.Second
	longestWait  = 30 * time.Minute
)

type request struct {
	Prompt   string `cli:"prompt,rest,required,text" help:"what to make"`
	Model    string `cli:"model" help:"a model of Gemini's, or a name in the setting mediaModels"`
	Image    string `cli:"image" value:"FILE" help:"a picture to start from, or the id of an image job"`
	Out      string `cli:"out" value:"FILE" help:"copy the result there"`
	Provider string `cli:"provider" default:"google" choices:"google" help:"the service"`
}

// modelFor resolves the workspace's names for models, and then ours.
func modelFor(c *gate.Call, kind, typed string) (string, error) {
	config, err := c.WS.Config()
	ours := map[string]string{"image": "gemini-nano-banana-2.1", "nano-banana-2": "gemini-nano-banana-2.1", "video": "gemini-omni-1.2-flash"}
	name := cmp.Or(typed, kind)
	return strings.TrimPrefix(cmp.Or(config.Settings.MediaModels[name], ours[name], name), "models/"), err
}

func readSource(c *gate.Call, files confine.Files, typed string) (*file, *blob, error) {
	source := &file{Path: files.Abs(typed)}
	data, err := files.Read(typed)
	if errors.Is(err, fs.ErrNotExist) && strings.HasPrefix(typed, "img_") {
		if source.Path, err = ImagePath(c.WS, typed); err == nil {
			source.FromJobID = typed
			data, err = disk.Read(source.Path)
		}
	}
	source.MimeType = http.DetectContentType(data)
	if err == nil && !strings.HasPrefix(source.MimeType, "image/") {
		err = diag.Hint(fmt.Errorf("%s is not a picture", typed), "give a PNG, JPEG or WebP file")
	}
	return source, &blob{source.MimeType, data}, err
}

// generate checks all that it can before anything is paid for. Then it holds
// the stored job while submit runs.
func generate(c *gate.Call, j job, in request, submit func(gemini, *job, *blob) error) (job, error) {
	files, err := confine.CallerFiles(c.WS, c.Caller)
	if err = cmp.Or(err, text.Limit("prompt", in.Prompt, text.MaxBody)); err != nil {
		return j, err
	}
	now := records.Now()
	j.Provider = in.Provider
	j.Status = queued
	j.Prompt = in.Prompt
	j.Options.Image = in.Image
	j.CreatedAt = now
	j.UpdatedAt = now
	j.CreatedBy = c.Caller.Address()
	if in.Out != "" {
		j.Out = files.Abs(in.Out)
	}
	var source *blob
	if j.Model, err = modelFor(c, j.Type, in.Model); err == nil && in.Image != "" {
		j.SourceImage, source, err = readSource(c, files, in.Image)
	}
	g, keyErr := connect(c.WS)
	if err = cmp.Or(err, j.checkDuration(), keyErr); err != nil {
		return j, err
	}
	lock, err := hold(c.WS, j.ID, disk.Acquire)
	if err != nil {
		return j, err
	}
	defer lock.Release()
	if err := jobs(c.WS, j.Type).Create(j.ID, j); err != nil {
		return j, err
	}
	progress("%s: asking %s", j.ID, j.Model)
	if err = submit(g, &j, source); err != nil && j.Status == queued {
		err = j.move(c, failed, err)
	}
	return j, err
}

func progress(format string, args ...any) {
	if cli.Interactive() {
		diag.Notef(format, args...)
	}
}

func generateImage(c *gate.Call, in request) error {
	j, err := generate(c, job{ID: "img_" + ids.Hex(12), Type: "image"}, in, func(g gemini, j *job, source *blob) error {
		made, err := g.image(*j, source)
		if err != nil {
			return err
		}
		return j.complete(c, made.Data, made.MimeType)
	})
	return conclude(c, j, err)
}

type videoRequest struct {
	request
	Aspect     string        `cli:"aspect" choices:"16:9,9:16" help:"the shape"`
	Duration   time.Duration `cli:"duration" sample:"4" help:"3 to 15 seconds; for Veo 4, 6 or 8"`
	Resolution string        `cli:"resolution" choices:"360p,720p,1080p,4k" help:"the size"`
	Wait       bool          `cli:"wait" default:"true" help:"wait for the video, up to half an hour"`
}

func (j job) checkDuration() error {
	switch seconds, _ := strconv.Atoi(j.Options.Duration); {
	case seconds == 0:
	case isVeo(j.Model) && seconds != 4 && seconds != 6 && seconds != 8:
		return fmt.Errorf("the duration must be 4, 6 or 8 seconds, not %d", seconds)
	case seconds < 3 || seconds > 15:
		return fmt.Errorf("the duration must be 3 to 15 seconds, not %d", seconds)
	}
	return nil
}

func generateVideo(c *gate.Call, in videoRequest) error {
	j := job{ID: "vid_" + ids.Hex(12), Type: "video", Options: options{Aspect: in.Aspect, Resolution: in.Resolution}}
	if in.Duration%time.Second != 0 {
		return fmt.Errorf("the duration must be whole seconds, not %v", in.Duration)
	}
	if in.Duration != 0 {
		j.Options.Duration = strconv.FormatInt(int64(in.Duration/time.Second), 10)
	}
	j, err := generate(c, j, in.request, func(g gemini, j *job, source *blob) (err error) {
		start := g.startInteraction
		if isVeo(j.Model) {
			start = g.startOperation
		}
		if j.Operation, err = start(*j, source); err != nil {
			return err
		}
		return j.move(c, running, nil)
	})
	if err == nil && in.Wait && j.Status == running {
		// An agent whose shell gives up on this command would otherwise order the video again.
		diag.Notef("%s has started; if this wait is cut short, 'termlings video poll %[1]s' fetches it at no further cost", j.ID)
	}
	for began, pause := time.Now(), time.Duration(0); err == nil && in.Wait && j.Status == running && time.Since(began) < longestWait; pause = pollInterval {
		time.Sleep(pause)
		progress("%s: running for %s", j.ID, cli.Span(time.Since(began)))
		j, err = poll(c, j.ID, running)
	}
	return conclude(c, j, err)
}

// poll asks once after a video that still has that status. A fault that may pass
// leaves it so.
func poll(c *gate.Call, id, status string) (j job, err error) {
	lock, err := hold(c.WS, id, disk.Acquire)
	if err != nil {
		return j, err
	}
	defer lock.Release()
	if j, err = jobs(c.WS, "video").Get(id); err != nil || j.Status != status {
		return j, err
	}
	var data []byte
	g, problem := connect(c.WS)
	if problem == nil && strings.HasPrefix(j.Operation, interactions) {
		data, problem = g.interaction(j.Operation)
	} else if problem == nil {
		data, problem = g.operation(j.Operation)
	}
	switch {
	case errors.As(problem, new(lost)):
		err = j.move(c, failed, problem)
	case data != nil:
		err = j.complete(c, data, "video/mp4")
	case problem != nil:
		err = j.move(c, status, problem)
	default:
		err = j.move(c, running, nil)
	}
	return j, err
}

// conclude prints a job that was worked on, and fails if anything went wrong.
func conclude(c *gate.Call, j job, err error) error {
	if err != nil {
		return err
	}
	err = c.Done(j, "%s is %s", j.ID, j.outcome(c))
	if j.Error != "" {
		return errors.New(j.Error)
	}
	return err
}

func (j job) outcome(c *gate.Call) string {
	switch j.Status {
	case completed:
		return "completed: " + j.outputPath(c.WS)
	case running:
		return "running; the scheduler or 'termlings video poll " + j.ID + "' fetches it"
	}
	return j.Status
}
