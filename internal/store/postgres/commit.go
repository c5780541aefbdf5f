package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// commitPatience is how long a commit may wait for the disk, or for a synchronous standby.
const commitPatience = 15 * time.Second

// Commit speaks the protocol itself, because pgx cancels a statement that it gives up on. A commit
// that is cancelled while it waits for a standby becomes visible without it. Left alone, it keeps
// the ledger lock until the standby has it, and so nobody sees what a failover could still lose.
func (backend) Commit(ctx context.Context, conn *sql.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, commitPatience)
	defer cancel()
	return withPgx(conn, func(c *pgx.Conn) error {
		refusal, err := exchangeCommit(ctx, c.PgConn())
		if err == nil {
			return refusal
		}
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			avoid(addressOf(c))
			err = fmt.Errorf("PostgreSQL did not confirm it within %v; check its disk, and any synchronous standby", commitPatience)
		}
		_ = c.Close(ctx)
		return err
	})
}

// exchangeCommit returns an error if it got no whole answer, and a refusal if the answer was not a
// plain success. A warning is a refusal: PostgreSQL gives one, and reports success, when a commit
// was made locally but its wait for a standby was cut short.
func exchangeCommit(ctx context.Context, conn *pgconn.PgConn) (refusal, err error) {
	conn.Frontend().SendQuery(&pgproto3.Query{String: "commit"})
	if err := conn.Frontend().Flush(); err != nil {
		return nil, err
	}
	for {
		message, err := conn.ReceiveMessage(ctx)
		if err != nil {
			return nil, err
		}
		switch m := message.(type) {
		case *pgproto3.ErrorResponse:
			refusal = pgconn.ErrorResponseToPgError(m)
		case *pgproto3.NoticeResponse:
			if m.SeverityUnlocalized == "WARNING" {
				refusal = fmt.Errorf("PostgreSQL warned: %s", m.Message)
			}
		case *pgproto3.CommandComplete:
			if string(m.CommandTag) != "COMMIT" {
				refusal = errors.New("PostgreSQL rolled the transaction back")
			}
		case *pgproto3.ReadyForQuery:
			return refusal, nil
		}
	}
}
