package syslogd

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"cairn/internal/source/syslog"
)

const (
	spoolSuffix  = ".db"
	spoolVersion = 1
	spoolSchema  = `
create table batch (id integer primary key autoincrement, headers text not null, body blob not null);
create table sender (name text primary key) without rowid;
create table loss (run text primary key, losses text not null) without rowid;
pragma user_version = 1;`
	// hostSchema is apart because a spool of the same version may lack it.
	hostSchema = `create table if not exists host (name text primary key) without rowid`
)

// A spool is one source's SQLite file. A change is durable on a nil return.
type spool struct {
	db *sql.DB
	// rebuilt says that the file has been written anew since it was opened.
	rebuilt bool
}

// A batch is part of a delivery's body.
type batch struct {
	headers string
	body    []byte
	// These are known only on the way in. senders and hosts are those that are new.
	messages int64
	senders  []string
	hosts    []string
}

// contents is what a spool held when it was opened.
type contents struct {
	size    int
	senders map[string]bool
	hosts   map[string]bool
	losses  map[string]syslog.Losses
}

func openSpool(path string) (*spool, contents, error) {
	s := &spool{}
	found, err := s.open(path)
	if err == nil {
		return s, found, nil
	} else if s.db != nil {
		_ = s.close()
	}
	if e, ok := errors.AsType[*sqlite.Error](err); ok && e.Code()&0xff == sqlite3.SQLITE_BUSY {
		return nil, found, fmt.Errorf("another server is using the spool %s; give each its own --data", path)
	}
	return nil, found, fmt.Errorf("the spool %s: %w; check its disk and owner, or move it away to go on without its messages", path, err)
}

func (s *spool) open(path string) (found contents, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return found, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return found, err
	}
	// SQLite would make it readable by all. If this fails, SQLite says why.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close()
	}
	// The one connection keeps its lock for good, and the file shrinks as it empties.
	s.db, err = sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: url.Values{
		"_pragma": {"auto_vacuum(full)", "locking_mode(exclusive)", "synchronous(full)", "fullfsync(on)", "secure_delete(on)", "journal_size_limit(8388608)"},
	}.Encode()}).String())
	if err != nil {
		return found, err
	}
	s.db.SetMaxOpenConns(1)
	var version int
	if _, err := s.db.Exec("pragma journal_mode = wal; begin exclusive; commit"); err != nil {
		return found, err
	}
	switch err = s.db.QueryRow("pragma user_version").Scan(&version); {
	case err == nil && version == 0:
		_, err = s.db.Exec("begin;" + spoolSchema + "commit")
	case version > spoolVersion:
		err = errors.New("a later version of Cairn wrote it")
	}
	if err != nil {
		return found, err
	}
	if _, err := s.db.Exec(hostSchema); err != nil {
		return found, err
	}
	var senders, hosts, losses []byte
	err = s.db.QueryRow(`select (select coalesce(sum(length(body)), 0) from batch),
		(select json_group_object(name, json('true')) from sender), (select json_group_object(name, json('true')) from host),
		(select json_group_object(run, json(losses)) from loss)`,
	).Scan(&found.size, &senders, &hosts, &losses)
	if err != nil {
		return found, err
	}
	err = errors.Join(json.Unmarshal(senders, &found.senders), json.Unmarshal(hosts, &found.hosts), json.Unmarshal(losses, &found.losses))
	return found, err
}

func (s *spool) close() error { return s.db.Close() }

func (s *spool) add(b batch) error {
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	for _, name := range b.senders {
		if _, err := tx.Exec("insert or ignore into sender values (?)", name); err != nil {
			return err
		}
	}
	for _, name := range b.hosts {
		if _, err := tx.Exec("insert or ignore into host values (?)", name); err != nil {
			return err
		}
	}
	if _, err := tx.Exec("insert into batch (headers, body) values (?, ?)", b.headers, b.body); err != nil {
		return err
	}
	return tx.Commit()
}

// oldest joins the oldest batches until they reach size or their headers differ,
// and returns the id of the last.
func (s *spool) oldest(size int) (joined batch, last int64, _ error) {
	rows, err := s.db.Query("select id, headers, body from batch order by id")
	if err != nil {
		return joined, 0, err
	}
	defer rows.Close()
	for len(joined.body) < size && rows.Next() {
		var id int64
		var b batch
		if err := rows.Scan(&id, &b.headers, &b.body); err != nil {
			return joined, 0, err
		}
		if last != 0 && b.headers != joined.headers {
			break
		}
		joined.headers, joined.body, last = b.headers, append(joined.body, b.body...), id
	}
	return joined, last, rows.Err()
}

func (s *spool) remove(last int64) error {
	_, err := s.db.Exec("delete from batch where id <= ?", last)
	return err
}

// scrub leaves no trace of removed messages in the file or its log, where a redaction could
// not reach them. The file may come from a server that did not overwrite what it removed, so
// it is rebuilt the first time that it is empty.
func (s *spool) scrub() error {
	if !s.rebuilt {
		var waiting bool
		if err := s.db.QueryRow("select exists (select 1 from batch)").Scan(&waiting); err != nil {
			return err
		}
		if !waiting {
			if _, err := s.db.Exec("vacuum"); err != nil {
				return err
			}
			s.rebuilt = true
		}
	}
	_, err := s.db.Exec("pragma wal_checkpoint(truncate)")
	return err
}

func (s *spool) putLosses(run string, losses syslog.Losses) error {
	text, err := json.Marshal(losses)
	if err == nil {
		_, err = s.db.Exec("insert or replace into loss values (?, ?)", run, string(text))
	}
	return err
}

func (s *spool) removeLosses(run string) error {
	_, err := s.db.Exec("delete from loss where run = ?", run)
	return err
}
