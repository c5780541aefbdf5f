package sample

import (
	"bytes"
	"testing"
)

func TestRecordingIsWhole(t *testing.T) {
	if n := bytes.Count(AuditLog(), []byte("\n")); n != 19714 {
		t.Errorf("the log has %d lines", n)
	}
	if n := bytes.Count(Events(), []byte("\n")); n != 2936 {
		t.Errorf("%d events", n)
	}
}
