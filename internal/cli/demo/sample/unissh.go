package sample

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"slices"
	"time"
)

// A UniSSH stands in for a UniSSH server. It shares no code with the checker, so
// that each tests the other.
type UniSSH struct {
	Instance string
	// Log[i] has the seq i+1. Cutting it short is a restore from backup.
	Log []UniSSHEntry
	// Now is the server's clock, which each entry moves on by a second.
	Now time.Time
}

// A UniSSHEntry is a line of the export.
type UniSSHEntry struct {
	Seq        int64           `json:"seq"`
	ServerSeq  *int64          `json:"server_seq"`
	Source     string          `json:"source"`
	RecordedAt int64           `json:"recorded_at"`
	Author     []byte          `json:"author_pubkey"`
	Vault      []byte          `json:"vault_id"`
	Space      []byte          `json:"space_id"`
	Hash       []byte          `json:"prev_hash"`
	Signature  []byte          `json:"signature"`
	Entry      json.RawMessage `json:"entry"`
	Blob       []byte          `json:"entry_blob"`
}

// Record appends a server-observed entry about an account.
func (u *UniSSH) Record(event, account string) {
	u.Now = u.Now.Add(time.Second)
	e := UniSSHEntry{Seq: int64(len(u.Log) + 1), Source: "server-observed", RecordedAt: u.Now.Unix()}
	e.Blob, _ = json.Marshal(map[string]any{
		"event": event, "account_id": base64.StdEncoding.EncodeToString([]byte(account)), "ts": e.RecordedAt,
	})
	e.Entry = e.Blob
	before := make([]byte, sha256.Size)
	if len(u.Log) > 0 {
		before = u.Log[len(u.Log)-1].Hash
	}
	h := sha256.New()
	for _, part := range []any{
		before, []byte("unissh-audit-chain-v2"), e.Seq, uint32(len(e.Source)), []byte(e.Source),
		uint32(len(e.Blob)), e.Blob, []byte{0, 0, 0}, e.RecordedAt, int64(-1),
	} {
		_ = binary.Write(h, binary.BigEndian, part)
	}
	e.Hash = h.Sum(nil)
	u.Log = append(u.Log, e)
}

// Restore drops every entry after seq, and returns those.
func (u *UniSSH) Restore(seq int) (abandoned []UniSSHEntry) {
	abandoned, u.Log = u.Log[seq:], slices.Clip(u.Log[:seq])
	return abandoned
}

// Batch returns the webhook's body for entries.
func (u *UniSSH) Batch(entries ...UniSSHEntry) []byte {
	body, _ := json.Marshal(struct {
		Instance string        `json:"instance"`
		Entries  []UniSSHEntry `json:"entries"`
	}{u.Instance, entries})
	return body
}

// Export returns the whole log as JSON Lines.
func (u *UniSSH) Export() []byte {
	var lines bytes.Buffer
	for _, e := range u.Log {
		line, _ := json.Marshal(e)
		lines.Write(append(line, '\n'))
	}
	return lines.Bytes()
}

// Signature returns "sha256=" and the hex HMAC of body, as many senders sign.
func Signature(secret string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return "sha256=" + hex.EncodeToString(mac.Sum(nil))
}
