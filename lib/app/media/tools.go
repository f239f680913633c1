package media

import (
	"errors"
	"time"

	"termlings/lib/app/records"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/text"
	"termlings/lib/team/due"
	"termlings/lib/team/gate"
)

// ImageTool returns the image command.
func ImageTool() cli.Tool {
	return newTool("image", cli.Action{Name: "generate", Summary: "make an image, which costs money", Who: cli.Agent, Body: true, Run: gate.Do(generateImage),
		Examples: []string{"termlings image generate 'a tray of seedlings' --out tray.png"}})
}

// VideoTool returns the video command.
func VideoTool() cli.Tool {
	return newTool("video",
		cli.Action{Name: "generate", Summary: "make a video, which costs money", Who: cli.Agent, Body: true, Run: gate.Do(generateVideo),
			Examples: []string{"termlings video generate 'a slow pan over the tray' --image tray.png --duration 4"}},
		cli.Action{Name: "poll", Summary: "ask once after a job, and fetch its video if it is done", Who: cli.Agent, Run: gate.Do(pollOne)},
		cli.Action{Name: "next-due", Summary: "say when a running job is next asked after", Run: gate.Do(nextDue)},
		cli.Action{Name: "run-due", Summary: "ask after the running jobs whose time has come", Run: gate.Do(runDue)})
}

type idInput struct {
	ID string `cli:"id,arg,required" help:"the job, or the start of its id"`
}

func newTool(kind string, actions ...cli.Action) cli.Tool {
	return cli.Tool{Name: kind, App: "media", Summary: "generate " + kind + "s with Gemini", Default: "list",
		Env: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "GEMINI_BASE_URL", "GEMINI_API_VERSION"},
		Actions: append(actions,
			cli.Action{Name: "list", Summary: "list jobs, the newest first", Who: cli.Agent, Run: gate.Do(func(c *gate.Call, _ cli.None) error { return list(c, kind) })},
			cli.Action{Name: "show", Summary: "print one job", Who: cli.Agent, Run: gate.Do(func(c *gate.Call, in idInput) error { return show(c, kind, in.ID) })})}
}

func list(c *gate.Call, kind string) error {
	all, err := jobsOf(c.WS, kind)
	for i := 0; i < len(all) && err == nil; i++ {
		all[i], err = settled(c, all[i])
	}
	if err != nil {
		return err
	}
	return records.Print(c.Call, all, []string{"ID", "STATUS", "CREATED", "PROMPT"}, func(j job) []any {
		return []any{cli.Dim(j.ID), j.Status, records.Clock(j.CreatedAt), text.Cut(text.Line(j.Prompt), 50)}
	})
}

func current(c *gate.Call, kind, id string) (job, error) {
	j, err := find(c.WS, kind, id)
	if err != nil {
		return j, err
	}
	return settled(c, j)
}

func show(c *gate.Call, kind, id string) error {
	j, err := current(c, kind, id)
	if err != nil {
		return err
	}
	if j.Output != nil {
		j.Output.Path = j.outputPath(c.WS)
	}
	return c.Print(j, func() {
		records.Fields(c.Call, "ID", j.ID, "Status", j.Status, "Model", j.Model, "Prompt", j.Prompt, "Created", records.Clock(j.CreatedAt),
			"File", j.outputPath(c.WS), "Copy", j.Out, "Error", j.Error)
	})
}

func pollOne(c *gate.Call, in idInput) error {
	j, err := current(c, "video", in.ID)
	// A failed job may have been made after all: asked after with another key, or
	// given up by Termlings 0.3.19 at its first error.
	if err == nil && j.Status != completed && j.Operation != "" {
		if _, err = connect(c.WS); err == nil { // for its hint
			j, err = poll(c, j.ID, j.Status)
		}
	}
	return conclude(c, j, err)
}

// nextPoll is 0 for a job that the scheduler leaves alone. It asks less often as a
// job ages, and not once the service will have deleted the file.
func (j job) nextPoll() int64 {
	const kept = 3 * 24 * time.Hour
	age := j.UpdatedAt - j.CreatedAt
	if j.Status != running || age > kept.Milliseconds() {
		return 0
	}
	return j.UpdatedAt + max(2*pollInterval.Milliseconds(), age/10)
}

func nextDue(c *gate.Call, _ cli.None) error {
	all, err := jobsOf(c.WS, "video")
	if err != nil {
		return err
	}
	var next due.Next
	for _, j := range all {
		if j.nextPoll() != 0 {
			next.Consider(j.nextPoll())
		}
	}
	return next.Print(c.Call)
}

func runDue(c *gate.Call, _ cli.None) error {
	all, err := jobsOf(c.WS, "video")
	var polled []job
	for _, j := range all {
		if j.nextPoll() != 0 && j.nextPoll() <= records.Now() {
			j, pollErr := poll(c, j.ID, running)
			polled = append(polled, j)
			err = errors.Join(err, pollErr)
		}
	}
	if err != nil {
		return err
	}
	return records.Print(c.Call, polled, nil, func(j job) []any { return []any{j.ID, j.Status, j.Error} })
}
