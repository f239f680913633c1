package mcp

import (
	"context"
	"fmt"

	"termlings/lib/proto/jsonrpc"
	"termlings/lib/sys/jsonx"
)

// A Resource is something to read, or with Template a family of such things.
type Resource struct {
	URI         string       `json:"uri,omitempty"`
	Template    string       `json:"uriTemplate,omitempty"`
	Name        string       `json:"name"`
	Description string       `json:"description,omitempty"`
	Unknown     jsonx.Object `json:",unknown"`
}

// Resources returns the server's resources, and then its templates.
func (c *Client) Resources(ctx context.Context) ([]Resource, error) {
	if !c.About().HasResources {
		return nil, nil
	}
	resources, err := listOf[Resource](ctx, c, "resources/list", "resources")
	if err != nil {
		return nil, err
	}
	templates, err := listOf[Resource](ctx, c, "resources/templates/list", "resourceTemplates")
	return append(resources, templates...), err
}

// listOf takes a method that the server lacks for an empty list.
func listOf[T any](ctx context.Context, c *Client, method, key string) (list []T, err error) {
	err = within(ctx, c.startTimeout(), "start_timeout_seconds", func(ctx context.Context) error {
		listed, _, err := c.pages(ctx, method, key)
		for _, raw := range listed {
			var item T
			if err := jsonx.Unmarshal(raw, &item); err != nil {
				c.warn(fmt.Errorf("one of its %s is left out: %w", key, err))
				continue
			}
			list = append(list, item)
		}
		return err
	})
	if jsonrpc.CodeOf(err) == jsonrpc.CodeNoMethod {
		return nil, nil
	}
	return list, c.worded(err)
}

// Read returns the contents of a resource, each with Text or Blob.
func (c *Client) Read(ctx context.Context, uri string) ([]Content, error) {
	var answer struct {
		Contents []Content `json:"contents"`
	}
	err := c.calling(ctx, func(ctx context.Context) error {
		return c.converse(ctx, "resources/read", params{URI: uri}, nil, &answer)
	})
	return answer.Contents, err
}
