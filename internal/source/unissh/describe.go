package unissh

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"time"

	"cairn/internal/event"
	"cairn/internal/sys/jsonspan"
)

const clientSigned = "client-signed"

const (
	bEvent = iota
	bTime
	bAccount
	bDevice
	bSpace
	bInvite
	bVault
)

// blobKeys are those of an event. The text shows each from bAccount on.
var blobKeys = []string{
	bEvent: "event", bTime: "ts", bAccount: "account_id", bDevice: "device_id", bSpace: "space_id", bInvite: "invite_id",
	bVault: "vault_id", "attestor_pubkey", "new_epoch", "revoke_epoch",
}

var blobPicker = jsonspan.NewPicker(blobKeys...)

// byAccount holds the events whose account_id did the deed. In the others it is
// whom the deed concerns, and UniSSH does not record the admin who acted.
var byAccount = map[string]bool{
	"login": true, "logout": true, "join": true, "oidc_login": true, "device_add": true, "device_self_enroll": true,
	"keyset_publish": true, "space_create": true, "invite_create": true, "invite_revoke": true,
}

// describe fills the columns from the blob, and returns the account that it names.
func describe(e *event.Event, en entry) (account string) {
	v, err := blobPicker.Pick(en.blob)
	if err != nil {
		v = make([]jsonspan.Value, len(blobKeys))
	}
	e.Type, account = v[bEvent].Text(), v[bAccount].Text()
	e.Target = cmp.Or(v[bInvite].Text(), v[bSpace].Text(), v[bVault].Text(), v[bDevice].Text())
	if byAccount[e.Type] {
		e.Actor = account
	} else {
		e.Target = cmp.Or(account, e.Target)
	}

	words := []string{cmp.Or(e.Type, fmt.Sprintf("an entry of %d bytes", len(en.blob)))}
	for i := bAccount; i < len(v); i++ {
		if value := v[i].Text(); value != "" {
			words = append(words, strings.TrimSuffix(blobKeys[i], "_id")+"="+value)
		}
	}
	seconds, err := strconv.ParseInt(string(v[bTime]), 10, 64)
	if err != nil || en.source == clientSigned {
		seconds = en.recordedAt
	}
	e.OccurredAt = event.At(time.Unix(min(max(seconds, -1<<40), 1<<40), 0))
	if en.source == clientSigned {
		e.Type = cmp.Or(e.Type, clientSigned)
		words = append(words, "(client-signed; "+en.signatureResult()+")")
	}
	e.Text = strings.Join(words, " ")
	return account
}

// signatureResult applies the rule of UniSSH's client. That rule is provisional
// and the server checks none, so a mismatch is no sign of tampering.
func (en entry) signatureResult() string {
	signature, prefixed := bytes.CutPrefix(en.signature, []byte{0x01, 0x00, 0x20})
	sum := sha256.Sum256(en.blob)
	message := append(binary.BigEndian.AppendUint16([]byte("unissh-sig-v1"), uint16(len(en.vault))), en.vault...)
	message = append(append(message, "\x00\x09__audit__\x00\x00\x00\x00\x00\x00\x00\x00"...), sum[:]...)
	if prefixed && len(en.author) == ed25519.PublicKeySize && ed25519.Verify(en.author, message, signature) {
		return "signature valid"
	}
	return "signature not verifiable"
}
