package cli

import (
	"context"
	"fmt"
	"os"
	"os/user"

	"cairn/internal/ledger"
	"cairn/internal/store/postgres"
	"cairn/internal/trail"
)

// storeFlags are taken by every command that opens the store. needOf says what must be there.
type storeFlags struct {
	Data          string `default:"cairn-data" placeholder:"DIR" help:"The folder with the key, the pin, the tokens and the SQLite file (default: ${default})."`
	Config        string `placeholder:"FILE" help:"The TOML configuration, which a server reads again on SIGHUP."`
	Database      string `placeholder:"URL" help:"Use this PostgreSQL database in place of SQLite."`
	ReadDatabase  string `placeholder:"URL" help:"Read as another role, or from a replica."`
	AdminDatabase string `placeholder:"URL" help:"Migrate, redact and drop months as the role that owns the tables."`
	KeyFile       string `placeholder:"FILE" help:"The signing key, if not in the data folder."`
	PinFile       string `placeholder:"FILE" help:"The file that keeps the newest checkpoint, if not in the data folder."`
	JSONB         bool   `name:"jsonb" help:"Also fill audit_event.event, for queries in psql."`
}

// store lets runInPlace find the flags in any command that embeds them.
func (f storeFlags) store() storeFlags { return f }

func (f storeFlags) location() trail.Location {
	return trail.Location{
		Data: f.Data, Database: f.Database, ReadDatabase: f.ReadDatabase, AdminDatabase: f.AdminDatabase,
		KeyFile: f.KeyFile, PinFile: f.PinFile, JSONB: f.JSONB,
	}
}

// verifier reads a command's --key, or without one derives it from the signing key.
func (f storeFlags) verifier(flag string) (ledger.Verifier, error) {
	if flag != "" {
		return parseKeyFlag(flag)
	}
	key, err := f.location().Verifier()
	if err != nil {
		return key, fmt.Errorf("%w; give the verifier key with --key", err)
	}
	return key, nil
}

// operator names whoever runs a command on the store, as this machine knows them.
func operator() string {
	name := fmt.Sprint("uid ", os.Getuid())
	if u, err := user.Current(); err == nil {
		name = u.Username
	}
	if original := os.Getenv("SUDO_USER"); original != "" {
		name = original + " as " + name
	}
	host, _ := os.Hostname()
	return name + "@" + host
}

type migrateCmd struct {
	storeFlags
}

func (c *migrateCmd) Run(ctx context.Context) error {
	appender, err := c.location().OpenAppender(ctx)
	if err != nil {
		return err
	}
	fmt.Println("The database is up to date.")
	return appender.Close()
}

type rolesCmd struct {
	DatabaseName string `default:"cairn" help:"The database to create."`
	AdminRole    string `default:"cairn_admin" help:"The role that owns the tables."`
	WriterRole   string `default:"cairn_writer" help:"The role that adds events, and cannot change or delete one."`
	ReaderRole   string `default:"cairn_reader" help:"The role that only reads."`
}

func (c *rolesCmd) Run() error {
	_, err := fmt.Print(postgres.Roles{Database: c.DatabaseName, Admin: c.AdminRole, Writer: c.WriterRole, Reader: c.ReaderRole}.SQL())
	return err
}
