package agent

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
	_ "modernc.org/sqlite" // the driver
)

// A spool holds batches and the reader's state in one SQLite file, so that one
// commit both saves events and moves past them. It keeps sent batches for a time.
type spool struct {
	db *sql.DB
}

const (
	spoolFile    = "spool.db"
	spoolVersion = 1
)

// A batch's total is the size of all bodies up to its own, so that any run's size
// is one subtraction.
const spoolSchema = `
create table batch (id integer primary key autoincrement, total integer not null, read_at integer not null, body blob not null);
create table progress (total integer not null, sent_id integer not null, sent_total integer not null, state text not null);
insert into progress values (0, 0, 0, '{}');
pragma user_version = 1;`

// The small window keeps the agent's memory down, and costs a batch little.
var (
	packer = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(256<<10),
			zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithLowerEncoderMem(true))
		return e
	})
	unpacker = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true))
		return d
	})
)

// openSpool takes SQLite's mode: "rwc" or "ro".
func openSpool(dir, mode string) (*spool, error) {
	path, err := filepath.Abs(filepath.Join(dir, spoolFile))
	if err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: url.Values{
		"mode": {mode}, "_pragma": {"busy_timeout(10000)", "journal_mode(wal)", "synchronous(full)", "fullfsync(on)", "cache_size(-512)"},
	}.Encode()}).String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	var version int
	switch err = db.QueryRow("pragma user_version").Scan(&version); {
	case err == nil && version == 0:
		_, err = db.Exec("begin;" + spoolSchema + "commit")
	case version > spoolVersion:
		err = errors.New("a later version of Cairn wrote it")
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w; check --state", path, err), db.Close())
	}
	return &spool{db}, nil
}

func (s *spool) transact(work func(*sql.Tx) error) error {
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

func (s *spool) load(state any) error {
	var text []byte
	if err := s.db.QueryRow("select state from progress").Scan(&text); err != nil {
		return err
	}
	return json.Unmarshal(text, state)
}

// add stores a batch, if it has events, with the state after it. Both are durable
// on a nil return.
func (s *spool) add(b batch, state any) error {
	return s.transact(func(tx *sql.Tx) error {
		var body []byte
		if len(b.elements) > 0 {
			body = b.pack()
		}
		err := saveState(tx, state, len(body))
		if err == nil && body != nil {
			_, err = tx.Exec("insert into batch (total, read_at, body) select total, ?, ? from progress", time.Now().Unix(), body)
		}
		return err
	})
}

func saveState(tx *sql.Tx, state any, added int) error {
	text, err := json.Marshal(state)
	if err == nil {
		_, err = tx.Exec("update progress set total = total + ?, state = ?", added, string(text))
	}
	return err
}

func (b batch) pack() []byte { return packer().EncodeAll(b.encode(""), nil) }

// nextBatch returns the first batch after id, or sql.ErrNoRows.
func nextBatch(query func(string, ...any) *sql.Row, id int64) (b batch, next int64, err error) {
	var body []byte
	if err = query("select id, body from batch where id > ? order by id limit 1", id).Scan(&next, &body); err == nil {
		body, err = unpacker().DecodeAll(body, nil)
	}
	if err == nil {
		b, _, err = decodeBatch(body)
	}
	return b, next, err
}

// progress returns the id of the last batch sent, and the size of those after it.
func (s *spool) progress() (sent, waiting int64, err error) {
	err = s.db.QueryRow("select sent_id, total - sent_total from progress").Scan(&sent, &waiting)
	return sent, waiting, err
}

// after joins the batches that follow id into one of a useful size, and returns
// the id of the last. If there are none, that is id.
func (s *spool) after(id int64) (joined batch, last int64, err error) {
	for last = id; !joined.full(); {
		b, next, err := nextBatch(s.db.QueryRow, last)
		if errors.Is(err, sql.ErrNoRows) {
			break
		} else if err != nil {
			return joined, id, fmt.Errorf("reading the spool: %w", err)
		}
		if last == id {
			joined.place = b.place
		} else if b.Stream != joined.Stream || b.full() || next != last+1 {
			break // Beside a resend, the agent may have just forgotten some.
		}
		joined.elements, last = append(joined.elements, b.elements...), next
	}
	return joined, last, nil
}

// markSent records that all up to id is dealt with, and forgets the oldest of
// those batches beyond keep bytes.
func (s *spool) markSent(id, keep int64) error {
	return s.transact(func(tx *sql.Tx) error {
		_, err := tx.Exec("update progress set sent_id = ?1, sent_total = (select total from batch where id = ?1)", id)
		if err == nil {
			_, err = tx.Exec(`delete from batch where id < coalesce(
				(select id from batch where total > (select sent_total from progress) - ?2 order by id limit 1), ?1 + 1)`, id, keep)
		}
		return err
	})
}

// since returns the id before the first batch read at or after t. If batches that
// may be as new as t are forgotten, from is when the oldest that is kept was read.
func (s *spool) since(t time.Time) (id int64, from time.Time, err error) {
	var first, oldest, oldestAt sql.NullInt64
	var sent int64
	err = s.db.QueryRow(`select (select min(id) from batch where read_at >= ?), (select min(id) from batch),
		(select read_at from batch order by id limit 1), sent_id from progress`, t.Unix()).Scan(&first, &oldest, &oldestAt, &sent)
	switch {
	case !oldest.Valid && sent > 0:
		return sent, time.Now(), err
	case !first.Valid:
		return sent, from, err
	case first == oldest && oldest.Int64 > 1:
		from = time.Unix(oldestAt.Int64, 0)
	}
	return first.Int64 - 1, from, err
}
