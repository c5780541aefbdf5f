// Package codeherder reads CodeHerder's audit webhook, in the formats codeherder
// and ocsf, and checks a subscription's deliveries against its digests.
//
// Only the digest is publicly specified. The signature's format and the envelope's
// other keys are not, so there is a choice of schemes and no key is required.
package codeherder

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/source"
)

// Name is the kind's name in the configuration.
const Name = "codeherder"

// The headers that sign and name a delivery.
const (
	HeaderSignature = "X-CodeHerder-Signature"
	HeaderDelivery  = "X-CodeHerder-Delivery-Id"
)

const (
	schemeSHA256      = "sha256"
	schemeTimestamped = "timestamped"
	schemeURL         = "url"
)

// Kind implements source.Kind. Its zero value has the default scheme.
type Kind struct {
	scheme string
}

// New returns the kind for a configured source.
func New(s config.Source) (source.Kind, error) {
	switch scheme := strings.ToLower(cmp.Or(s.Signature, schemeSHA256)); scheme {
	case schemeSHA256, schemeTimestamped, schemeURL:
		return Kind{scheme}, nil
	}
	return nil, s.At("signature").Errorf("unknown signature %q; use one of %s, %s, %s", s.Signature, schemeSHA256, schemeTimestamped, schemeURL)
}

// SignsBody implements source.Kind.
func (k Kind) SignsBody() bool { return k.scheme != schemeURL }

// Authenticate implements source.Kind.
func (k Kind) Authenticate(r source.Request, secrets *source.Secrets) (source.Credential, error) {
	switch k.scheme {
	case schemeTimestamped:
		return timestamped(r, secrets)
	case schemeURL:
		if r.PathSecret == "" {
			return source.Credential{}, errors.New("the URL has no secret; post to /api/ingest/SOURCE/SECRET")
		}
		return secrets.Token(r.PathSecret)
	}
	return secrets.Signed(r, HeaderSignature)
}

// timestamped checks t=<time>,v1=<hex HMAC of the time, a dot and the body>. The
// time may be of any age: a retry may repeat it, and a replay is a duplicate or,
// under a new id, unlisted.
func timestamped(r source.Request, secrets *source.Secrets) (source.Credential, error) {
	var stamp string
	var sums [][]byte
	for part := range strings.SplitSeq(r.Header.Get(HeaderSignature), ",") {
		name, value, _ := strings.Cut(strings.TrimSpace(part), "=")
		if name == "t" {
			stamp = value
		} else if sum, err := hex.DecodeString(value); name == "v1" && err == nil {
			sums = append(sums, sum)
		}
	}
	// With a dot in the time, the start of a signed body could be moved into it.
	if stamp == "" || strings.Contains(stamp, ".") || len(sums) == 0 {
		return source.Credential{}, fmt.Errorf("there is no %s header of the form t=SECONDS,v1=HEX", HeaderSignature)
	}
	return secrets.HMAC(sums, []byte(stamp+"."), r.Body)
}

// Headers implements source.Kind.
func (Kind) Headers(h http.Header) url.Values {
	return source.KeepHeaders(h, HeaderSignature, HeaderDelivery)
}

// Read implements source.Kind.
func (Kind) Read(d *event.Delivery, _ int) ([]source.Event, error) {
	e, err := ReadBody(d.Source, d.Headers.Get(HeaderDelivery), d.Body)
	if err != nil {
		return nil, err
	}
	return []source.Event{e}, nil
}

// Reply implements source.Kind.
func (Kind) Reply(o source.Outcome) (int, []byte) { return source.Reply(o) }

// Checker implements source.Kind.
func (Kind) Checker() source.Checker { return Checker{} }
