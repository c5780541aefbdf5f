package agent

import (
	"bytes"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
)

// rename starts a stream for host, and moves the events that wait into it. Left
// under the old name, they would block the queue for good if the token speaks only
// for the new one.
func (s *spool) rename(state *readerState, host string) error {
	old := state.Host
	state.place = place{Host: host, Stream: rand.Text(), Next: 1}
	id, _, err := s.progress()
	if err != nil {
		return err
	}
	return s.transact(func(tx *sql.Tx) error {
		for {
			var b batch
			if b, id, err = nextBatch(tx.QueryRow, id); errors.Is(err, sql.ErrNoRows) {
				return saveState(tx, state, 0)
			} else if err != nil {
				return err
			}
			b.place = state.place
			for i, element := range b.elements {
				if !namesNode(element) {
					b.elements[i] = bytes.Replace(element, hostMember(old), hostMember(host), 1)
				}
			}
			if _, err := tx.Exec("update batch set body = ? where id = ?", b.pack(), id); err != nil {
				return err
			}
			state.place = b.end()
		}
	})
}

func hostMember(host string) []byte {
	quoted, _ := json.Marshal(host)
	return slices.Concat([]byte(`"host":`), quoted)
}

// namesNode reports whether an element's host is the log's word, not the agent's.
// No string can hold either text, whose quotes it would escape.
func namesNode(element []byte) bool {
	return bytes.Contains(element, []byte(`"raw":["node=`)) || bytes.Contains(element, []byte(`"raw_base64":["bm9kZT`))
}
