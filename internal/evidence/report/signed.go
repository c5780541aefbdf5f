package report

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cairn/internal/ledger"
)

const statementKind = "report"

// A Signed is a report as it travels. What is signed is the report in the canonical form
// of RFC 8785, so that any tool may indent it, reorder its members or escape its text.
type Signed struct {
	Report    json.RawMessage `json:"report"`
	Signature string          `json:"signature"`
}

// Sign signs r with sign, which is the writer's SignStatement.
func Sign(r *Report, sign func(kind string, body []byte) (string, error)) (Signed, error) {
	encoded, err := json.Marshal(r)
	if err != nil {
		return Signed{}, err
	}
	signed := Signed{Report: encoded}
	body, err := signed.canonical()
	if err != nil {
		return Signed{}, err
	}
	signed.Signature, err = sign(statementKind, body)
	return signed, err
}

// canonical returns the bytes that the signature covers.
func (s Signed) canonical() ([]byte, error) {
	body := jsontext.Value(s.Report).Clone()
	err := body.Canonicalize()
	return body, err
}

// Parse reads a signed report, without checking its signature. It refuses any member besides
// "report" and "signature", because a reader might assume that it was signed too.
func Parse(file []byte) (Signed, error) {
	var s struct {
		Report    jsontext.Value `json:"report"`
		Signature string         `json:"signature"`
	}
	err := jsonv2.Unmarshal(file, &s, jsonv2.RejectUnknownMembers(true))
	if err == nil && (s.Report == nil || s.Signature == "") {
		err = errors.New(`it lacks "report" or "signature"`)
	}
	if err != nil {
		return Signed{}, fmt.Errorf("not a signed report (%w); give the JSON from `cairn report --json`, which a printable page links to", err)
	}
	return Signed{Report: json.RawMessage(s.Report), Signature: s.Signature}, nil
}

// Check returns nil if key signed s.
func (s Signed) Check(key ledger.Verifier) error {
	body, err := s.canonical()
	if err != nil {
		return err
	}
	return key.CheckStatement(statementKind, body, s.Signature)
}

// open returns the report unchecked, and the hash that its signature names.
func (s Signed) open() (r *Report, hash string, err error) {
	body, err := s.canonical()
	if err != nil {
		return nil, "", err
	}
	r = new(Report)
	if err := json.Unmarshal(body, r); err != nil {
		return nil, "", err
	}
	if r.Version != formatVersion {
		return nil, "", fmt.Errorf("the report is of version %d; read it with a newer cairn", r.Version)
	}
	return r, fmt.Sprintf("%x", sha256.Sum256(body)), nil
}
