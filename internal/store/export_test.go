package store

import (
	"context"
	"database/sql"
)

// Spy returns a reader that shows each query to see before it runs.
func (r *Reader) Spy(see func(text string, args []any)) *Reader {
	return newReader(session{r.dialect, spy{r.shared.pool, see}}, r.shared, false)
}

type spy struct {
	*sql.DB
	see func(string, []any)
}

func (s spy) QueryContext(ctx context.Context, text string, args ...any) (*sql.Rows, error) {
	s.see(text, args)
	return s.DB.QueryContext(ctx, text, args...)
}
