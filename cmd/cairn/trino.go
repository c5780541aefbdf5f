package main

import (
	"errors"
	"fmt"

	"cairn/internal/archive"
	"cairn/internal/auth"
	"cairn/internal/search"
	"cairn/internal/trino"
)

type trinoTableFlag struct {
	TrinoTable string `default:"hive.cairn.events" placeholder:"NAME" help:"Trino's table of the archive (default: ${default})."`
}

type trinoFlags struct {
	Trino       string `placeholder:"URL" help:"Search archived months through this Trino. Its password is CAIRN_TRINO_PASSWORD."`
	TrinoCAFile string `name:"trino-ca-file" placeholder:"FILE" help:"Trust this PEM authority for Trino, in place of the system's."`
	trinoTableFlag
}

func (f trinoFlags) engine() (search.Engine, error) {
	if f.Trino == "" {
		return nil, nil
	}
	password, err := auth.SecretSetting("TRINO_PASSWORD")
	if err != nil {
		return nil, err
	}
	return trino.New(trino.Options{URL: f.Trino, Password: password, CAFile: f.TrinoCAFile, Table: f.TrinoTable})
}

type archiveTableCmd struct {
	trinoTableFlag
	storeFlags
}

func (c *archiveTableCmd) Run() error {
	table, err := trino.ParseTable(c.TrinoTable)
	if err != nil {
		return err
	}
	policy, err := c.policy()
	if err != nil {
		return err
	}
	files, ok := policy.Archive.(*archive.Archive)
	if !ok {
		return errors.New("no archive is configured; give the file with [archive] as --config")
	}
	key, err := c.location().Verifier()
	if err == nil {
		_, err = fmt.Print(table.SQL(files.Location(key.Trail())))
	}
	return err
}
