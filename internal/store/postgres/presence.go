package postgres

import (
	"context"
	"database/sql"
	"fmt"
	"net"
	"strconv"
)

// HasTables reports whether any version of Cairn has made its tables in a database. It only reads.
func HasTables(ctx context.Context, url string) (has bool, err error) {
	err = withDB(url, func(db *sql.DB) error {
		return db.QueryRowContext(ctx, "select to_regclass('schema_version') is not null").Scan(&has)
	})
	return has, err
}

// Describe names a database for a person, and leaves out the password that its URL may hold.
func Describe(url string) (string, error) {
	config, err := parse(url)
	if err != nil {
		return "", err
	}
	server := net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port)))
	return fmt.Sprintf("the PostgreSQL database %q on %s", config.Database, server), nil
}
