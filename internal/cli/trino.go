package cli

import (
	"cairn/internal/auth"
	"cairn/internal/search"
	"cairn/internal/search/trino"
)

type trinoTableFlag struct {
	TrinoTable string `default:"hive.cairn.events" placeholder:"NAME" help:"Trino's table of the archive (default: ${default})."`
}

type trinoFlags struct {
	Trino       string `placeholder:"URL" help:"Have this Trino help to search a large archive. Its password is CAIRN_TRINO_PASSWORD."`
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
