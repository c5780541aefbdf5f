package gitlab

import (
	"strings"
	"testing"

	"cairn/internal/source"
	"cairn/internal/testkit/sourcetest"
)

var kind = Kind{source: sourcetest.Name}

const promotion = `{"id":7,"author_name":"Sam","event_type":"member_updated","ip_address":"192.0.2.7","entity_path":"acme/api","target_details":"pat",` +
	`"details":{"change":"access_level","from":"Guest","to":"Owner"},"created_at":"2026-01-05T10:00:00.213Z"}`

func TestColumns(t *testing.T) {
	for body, want := range map[string]string{
		promotion: "id=7|type=member_updated|actor=Sam|ip=192.0.2.7|target=pat|text=changed access_level from Guest to Owner: pat in acme/api|at=2026-01-05T10:00:00.213000Z",

		`{"entity_path":"acme/api","details":{"custom_message":{"protocol":"ssh","action":"git-upload-pack"}}}`: "type=from_header|target=acme/api|text=git-upload-pack over ssh: acme/api",
		`{"event_type":"x","target_details":"pat","details":{"failed_login":"STANDARD"}}`:                       "type=x|target=pat|outcome=failure|text=failed to sign in with STANDARD: pat",
		`{"event_type":"x","details":{"custom_message":"Forked"},"created_at":"2026-01-05 10:00:00 UTC"}`:       "type=x|text=Forked|at=2026-01-05T10:00:00.000000Z",
	} {
		sourcetest.Want(t, sourcetest.One(t, kind, body, headerType, "from_header"), want)
	}
}

func TestIDsThatCollideAreNoConflict(t *testing.T) {
	for again, want := range map[string]source.Novelty{
		"[" + strings.Replace(promotion, `"id":7`, `"id":"7"`, 1) + "]": source.Duplicate,
		strings.Replace(promotion, `"id":7`, `"id":8`, 1):               source.New,
		strings.Replace(promotion, "Owner", "Planner", 1):               source.New,
	} {
		if got := sourcetest.Novelty(sourcetest.One(t, kind, promotion), sourcetest.One(t, kind, again)); got != want {
			t.Errorf("%s: got %v, want %v", again, got, want)
		}
	}
}

func FuzzRead(f *testing.F) { sourcetest.Fuzz(f, kind, []string{promotion}) }
