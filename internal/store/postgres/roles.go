package postgres

import (
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Roles names a database and the three roles that use it.
type Roles struct {
	Database, Admin, Writer, Reader string
}

func quote(name string) string { return pgx.Identifier{name}.Sanitize() } //nolint:misspell // pgx spells it so

// SQL returns what a superuser runs once, before Cairn's first start.
func (r Roles) SQL() string {
	var grants strings.Builder
	for _, grant := range append(writerGrants(r.Writer), readerGrants(r.Reader)...) {
		grants.WriteString("--   " + strings.NewReplacer("\n", " ", "\r", " ").Replace(grant) + ";\n")
	}
	return fmt.Sprintf(`-- Run this as a superuser, then give each role a password with psql's \password.
create role %[2]s login;
create role %[3]s login;
create role %[4]s login;
create database %[1]s owner %[2]s encoding 'UTF8' template template0;
revoke all on database %[1]s from public;
grant connect on database %[1]s to %[3]s, %[4]s;

-- Given all three URLs, "cairn serve" or "cairn migrate" creates the tables as
-- the admin role and grants this, again after each upgrade:
%[5]s`, quote(r.Database), quote(r.Admin), quote(r.Writer), quote(r.Reader), &grants)
}

const (
	// appendOnly tables are the record. The writer can never change or remove a row.
	appendOnly = "audit_event, delivery"
	// replaced tables hold what each commit brings up to date.
	replaced = "epoch, tile, rollup, sieve, scratch_lock"
	// indexed tables are those of the row index, and that index. The writer also deletes from
	// them, to remove the rows that Cairn did not write.
	indexed = "trail, month, sender, refusal, sink, finding, checker_state, cosignature, row_index"
)

func readerGrants(role string) []string {
	return []string{"grant select on " + appendOnly + ", " + replaced + ", " + indexed + ", schema_version to " + quote(role)}
}

func writerGrants(role string) []string {
	to := " to " + quote(role)
	return append(readerGrants(role),
		"grant insert on "+appendOnly+to,
		"grant insert, update on "+replaced+to,
		"grant insert, update, delete on "+indexed+to,
		"grant execute on function make_month"+to)
}

func grantsFor(adminURL, writerURL, readerURL string) ([]string, error) {
	var users []string
	for _, url := range []string{adminURL, writerURL, readerURL} {
		config, err := parse(url)
		if err != nil {
			return nil, err
		}
		users = append(users, config.User)
	}
	var grants []string
	admin, writer, reader := users[0], users[1], users[2]
	if writer != admin {
		grants = writerGrants(writer)
	}
	if reader != admin && reader != writer {
		grants = append(grants, readerGrants(reader)...)
	}
	return grants, nil
}
