package mapping

import (
	"strconv"
	"strings"

	"cairn/internal/event"
)

// The fields that are no column.
const (
	fieldTime = "time"
	// fieldUnique is an id that its format promises to give no other event.
	fieldUnique = "unique"
	// fieldDetail follows the message, which in OCSF is often the same for a whole class.
	fieldDetail = "detail"
	fieldClass  = "class"
)

// companions names the field that is given up when a column is configured.
var companions = map[string]string{"id": fieldUnique, "text": fieldDetail}

// A profile gives the paths to try for each field, best first.
type profile map[string][]string

// common knows the names of Vector, Fluent Bit, the Elastic Common Schema, journald,
// GitHub's audit log and most logging libraries. It names no sender: a field called host
// is as often a web site, a visitor or a container, each of which would fall silent.
var common = profile{
	fieldClass:  {"class_uid"},
	fieldUnique: {"_document_id", "__CURSOR"},
	"id":        {"id", "event.id"},
	fieldTime:   {"@timestamp", "timestamp", "time", "ts", "occurred_at", "created_at", "__REALTIME_TIMESTAMP", "date"},
	"type":      {"event.action", "event_type", "action", "type", "event", "SYSLOG_IDENTIFIER"},
	"actor":     {"actor", "actor.name", "actor.login", "actor.email", "actor.id", "user", "user.name", "user.email", "user.id", "username"},
	"exe":       {"exe", "process.executable", "_EXE"},
	"ip":        {"ip", "ip_address", "actor_ip", "client_ip", "remote_addr", "source.ip", "client.ip"},
	"target":    {"target", "target.name", "target.id", "resource", "resource.name", "resource.id", "repo"},
	"outcome":   {"outcome", "event.outcome", "result", "success", "status"},
	"text":      {"message", "msg", "log", "MESSAGE", "text"},
}

// ocsf is for a record that has a class_uid.
var ocsf = profile{
	fieldUnique: {"metadata.uid"},
	fieldTime:   {"time", "time_dt"},
	"type":      {"type_name", "metadata.event_code", "api.operation", "class_name", "type_uid", "class_uid"},
	"actor":     {"actor.user.name", "actor.user.email_addr", "actor.user.uid", "actor.app_name", "user.name", "process.user.name"},
	"exe":       {"process.file.path", "actor.process.file.path"},
	"ip":        {"src_endpoint.ip"},
	"target": {
		"entity.name", "entity.uid", "file.path", "query.hostname", "http_request.url.url_string", "resource.name", "group.name",
		"user.name", "dst_endpoint.hostname", "dst_endpoint.ip", "device.hostname", "device.ip",
	},
	"outcome":   {"status_id", "status"},
	"text":      {"message", "finding_info.title"},
	fieldDetail: {"process.cmd_line", "process.file.path", "file.path", "query.hostname", "http_request.url.url_string"},
}

var outcomes = map[string]string{
	"success": event.Success, "successful": event.Success, "succeeded": event.Success, "ok": event.Success,
	"allow": event.Success, "allowed": event.Success, "true": event.Success,
	"failure": event.Failure, "fail": event.Failure, "failed": event.Failure, "error": event.Failure,
	"deny": event.Failure, "denied": event.Failure, "false": event.Failure,
}

var ocsfStatuses = map[string]string{"1": event.Success, "2": event.Failure}

// Outcome reads a word or an HTTP status. It returns "" for any that it does not know.
func Outcome(written string) string {
	switch status, _ := strconv.Atoi(written); {
	case status >= 100 && status < 400:
		return event.Success
	case status >= 400 && status < 600:
		return event.Failure
	}
	return outcomes[strings.ToLower(written)]
}
