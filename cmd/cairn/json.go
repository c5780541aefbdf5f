package main

import (
	"context"
	"fmt"
	"os"

	"cairn/internal/check"
	"cairn/internal/config"
	"cairn/internal/importer"
	"cairn/internal/source"
	"cairn/internal/source/kinds"
	"cairn/internal/terminal"
)

type importJSONCmd struct {
	Source string   `required:"" placeholder:"NAME" help:"A configured source of kind json, hec, kubernetes or gitlab."`
	Files  []string `arg:"" name:"file" help:"Files of JSON Lines, arrays or joined objects. A name may end in .gz, and - is standard input."`
	storeFlags
}

func (c *importJSONCmd) Run(ctx context.Context) error {
	reader, kind, err := c.reader()
	if err != nil {
		return err
	}
	var undated int64
	var first string
	err = c.importInto(ctx, c.Source, kind, c.Files, func(im *importer.Import) error {
		return im.JSON(reader, c.Files, func(where string, cause error) {
			if undated++; undated == 1 {
				first = fmt.Sprintf("%s: %v", where, cause)
			}
		})
	})
	if undated > 0 {
		fmt.Fprintf(os.Stderr, "%s dated by arrival. The first is %s\n", check.Plural(undated, "event is", "events are"), terminal.Safe(first))
	}
	return err
}

func (c *importJSONCmd) reader() (reader source.RecordReader, kind string, err error) {
	loaded, err := config.LoadWithoutSecrets(c.Config)
	if err != nil {
		return nil, "", err
	}
	for _, s := range loaded.Sources {
		if s.Name != c.Source {
			continue
		}
		k, err := kinds.For(s)
		reader, ok := k.(source.RecordReader)
		if err == nil && !ok {
			err = s.Errorf("it is of kind %s; give --source one of kind json, hec, kubernetes or gitlab", s.Kind)
		}
		return reader, s.Kind, err
	}
	_, err = loaded.Source(c.Source, "json")
	return nil, "", err
}
