// Package standardwebhooks reads webhooks that are signed as standardwebhooks.com
// specifies, under its header names or those of Svix.
package standardwebhooks

import (
	"cmp"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/mapping"
	"cairn/internal/source/records"
	"cairn/internal/words"
)

const (
	// tolerance is that of the reference libraries. Each attempt is signed afresh.
	tolerance = 5 * time.Minute
	// maxSignatures bounds what a stranger can cost, since each Ed25519 check hashes the body.
	maxSignatures = 8
)

// Kind implements source.Kind.
type Kind struct {
	records.Usual
	mapper *mapping.Mapper
	// The source's secrets, decoded.
	shared source.Secrets
	public []source.Secret
}

var payload = mapping.Shape{
	First: map[string][]string{"type": {"type"}},
	Last: map[string][]string{
		"actor":  {"data.actor", "data.actor.name", "data.actor.email", "data.actor.id"},
		"target": {"data.id"},
		"text":   {"data.message"},
	},
}

// New returns the kind for a configured source.
func New(s config.Source) (source.Kind, error) {
	if s.Maps("id") {
		return nil, s.At("fields").At("id").Errorf("the id of this kind is the header webhook-id; remove fields.id")
	}
	var k Kind
	for _, secret := range s.Secrets {
		encoded, public := strings.CutPrefix(secret.Value, "whpk_")
		key, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimPrefix(encoded, "whsec_"), "="))
		switch {
		case err != nil || len(key) == 0 || public && len(key) != ed25519.PublicKeySize:
			return nil, s.Errorf("the secret %s is not whsec_ and base64, nor whpk_ and a public key; copy it from the sender again", secret.Name)
		case public:
			k.public = append(k.public, source.Secret{Name: secret.Name, Value: key})
		default:
			k.shared.Configured = append(k.shared.Configured, source.Secret{Name: secret.Name, Value: key})
		}
	}
	var err error
	k.mapper, err = mapping.New(s, payload)
	return k, err
}

// SignsBody implements source.Kind.
func (Kind) SignsBody() bool { return true }

// Headers implements source.Kind.
func (Kind) Headers(h http.Header) url.Values {
	return source.KeepHeaders(h, "webhook-id", "webhook-timestamp", "webhook-signature", "svix-id", "svix-timestamp", "svix-signature")
}

// header takes the Get of a request's headers or of a delivery's.
func header(get func(string) string, name string) string {
	return cmp.Or(get("webhook-"+name), get("svix-"+name))
}

// Authenticate judges the time last, so that only the real sender is told of its clock.
func (k Kind) Authenticate(r source.Request, _ *source.Secrets) (source.Credential, error) {
	id, stamp := header(r.Header.Get, "id"), header(r.Header.Get, "timestamp")
	signatures := strings.Fields(header(r.Header.Get, "signature"))
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	if id == "" || err != nil || len(signatures) == 0 {
		return source.Credential{}, errors.New("the headers webhook-id, webhook-timestamp (in seconds) and webhook-signature are all needed")
	}
	credential, err := k.verify(signatures[:min(len(signatures), maxSignatures)], []byte(id+"."+stamp+"."), r.Body)
	if signed := time.Unix(seconds, 0); err == nil && r.At.Sub(signed).Abs() > tolerance {
		return source.Credential{}, fmt.Errorf("it was signed at %s, over 5 minutes from now: a replay, or a clock is wrong", words.Time(event.At(signed)))
	}
	return credential, err
}

func (k Kind) verify(signatures []string, prefix, body []byte) (source.Credential, error) {
	byVersion := map[string][][]byte{}
	for _, signature := range signatures {
		version, encoded, _ := strings.Cut(signature, ",")
		if sum, err := base64.StdEncoding.DecodeString(strings.TrimSuffix(encoded, ",")); err == nil {
			byVersion[version] = append(byVersion[version], sum)
		}
	}
	for _, key := range k.public {
		message := slices.Concat(prefix, body)
		if slices.ContainsFunc(byVersion["v1a"], func(sum []byte) bool { return ed25519.Verify(key.Value, message, sum) }) {
			return source.Credential{Name: key.Name}, nil
		}
	}
	return k.shared.HMAC(byVersion["v1"], prefix, body)
}

// Read implements source.Kind.
func (k Kind) Read(d *event.Delivery, _ int) ([]source.Event, error) {
	e, err := k.mapper.Read(d.Body)
	if err != nil {
		return nil, err
	}
	e.ID = header(d.Headers.Get, "id")
	e.Identity, e.Content = e.ID, nil
	return []source.Event{e}, nil
}
