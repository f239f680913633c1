package main

import (
	"context"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"termlings/cmd/design/internal/scene"
	"termlings/lib/app/media"
	"termlings/lib/app/records"
	"termlings/lib/proto/httpretry"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
	"termlings/lib/team/gateway/fetch"
)

const (
	maxImage = 16 << 20
	// maxImages counts each use of an image, as each is embedded.
	maxImages = 32 << 20
	fetchTime = 30 * time.Second
)

// errUnfetched stands for an image that was not asked for.
var errUnfetched = errors.New("not fetched")

// loadImages gives each image node its data, since the browser loads nothing
// itself. What goes wrong is added to the design's Issues.
func loadImages(c *gate.Call, d draft, fetch bool) {
	ctx, cancel := context.WithTimeout(context.Background(), fetchTime)
	defer cancel()
	l := loader{c, d, ctx, fetch}
	total := 0
	for n := range d.root.All() {
		if n.Src == "" {
			continue
		}
		data, err := l.load(n)
		total += len(data)
		if len(data) > maxImage || total > maxImages {
			d.Issues.Errorf(n.Line, "an image has at most 16 MiB, and all of them 32; make %q smaller", n.ID)
			return
		}
		if err == nil {
			n.Data, err = embed(data)
		}
		if err != nil && err != errUnfetched {
			d.Issues.Fail(n.Line, fmt.Errorf("the image %s: %w", records.Excerpt(n.Src, 80), err))
		}
	}
}

type loader struct {
	call  *gate.Call
	draft draft
	ctx   context.Context
	fetch bool
}

func (l loader) load(n *scene.Node) ([]byte, error) {
	f := l.draft.folder
	files, from := f.shared, filepath.Dir(l.draft.file)
	if n.SrcGiven {
		files = f.own
		from = f.own.Abs(".")
	}
	scheme, rest, _ := strings.Cut(n.Src, ":")
	scheme = strings.ToLower(scheme)
	switch {
	case scheme == "data":
		return decodeData(rest)
	case scheme == "http" || scheme == "https":
		return l.download(files, n.Src)
	case strings.HasPrefix(rest, "//"):
		return nil, diag.Hint(fmt.Errorf("%s: addresses are not supported", scheme), "give a path, an http(s) or data: address, or an image job")
	}
	for _, dir := range []string{from, files.Tree(f.ws)} {
		if data, err := readAtMost(files, under(dir, n.Src), maxImage); !errors.Is(err, fs.ErrNotExist) {
			return data, err
		}
	}
	if strings.HasPrefix(n.Src, "img_") && filepath.Ext(n.Src) == "" {
		return l.generated(n.Src)
	}
	return nil, diag.Hint(errors.New("there is no such file"), "give its path from %s or from the project", from)
}

// generated reads the store directly: a job's file is no path that anyone supplied.
func (l loader) generated(job string) ([]byte, error) {
	if err := l.call.Apps.Require("media"); err != nil {
		return nil, err
	}
	path, err := media.ImagePath(l.call.WS, job)
	if err != nil {
		return nil, err
	}
	return disk.Read(path)
}

func (l loader) download(files confine.Files, address string) (data []byte, err error) {
	if files.Offline() {
		return nil, diag.Hint(errors.New("the agents' sandbox has no network, so it is not fetched"), "put the file in the project and give its path")
	}
	if !l.fetch {
		return nil, errUnfetched
	}
	client := httpretry.Client{Service: "its server", Attempts: 2, MaxWait: 5 * time.Second, Transport: fetch.Transport(files.Reach())}
	err = client.Do(l.ctx, httpretry.Request{URL: address}, func(response *http.Response) (err error) {
		data, err = io.ReadAll(io.LimitReader(response.Body, maxImage+1))
		return err
	})
	if refusal := new(fetch.Refusal); errors.As(err, refusal) {
		return nil, *refusal
	}
	if err != nil && l.ctx.Err() != nil {
		err = diag.Hint(fmt.Errorf("the images did not arrive within %v", fetchTime), "put the file in the project and give its path")
	}
	return data, err
}

// decodeData reads what follows "data:".
func decodeData(address string) ([]byte, error) {
	kind, content, _ := strings.Cut(address, ",")
	// Not url.PathUnescape, since an SVG is often left with a bare %.
	parts := strings.Split(content, "%")
	for i := 1; i < len(parts); i++ {
		if octet, err := hex.DecodeString(parts[i][:min(2, len(parts[i]))]); err == nil && len(octet) == 1 {
			parts[i] = string(octet) + parts[i][2:]
		} else {
			parts[i] = "%" + parts[i]
		}
	}
	content = strings.Join(parts, "")
	if !strings.HasSuffix(strings.ToLower(kind), ";base64") {
		return []byte(content), nil
	}
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(strings.Fields(content), ""), "="))
}
