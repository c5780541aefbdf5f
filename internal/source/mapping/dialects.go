package mapping

import (
	"maps"
	"slices"
	"strings"

	"cairn/internal/event"
)

// A dialect is one format's way with the usual fields. A record is read in the first that recognises it.
type dialect struct {
	// marks holds groups of paths. A record must have a path from each group, and pass test if there is one.
	marks [][]string
	// test gets the text of the first value in each group.
	test   func(marks []string) bool
	fields profile
	// utc lists the times that the service always writes in UTC, so that they need no zone.
	utc []string
	// outcomes are the format's own words.
	outcomes map[string]string
	// byteArrays says that an array of numbers is a string's bytes.
	byteArrays bool
}

var ocsfStatuses = map[string]string{"1": event.Success, "2": event.Failure}

// In GitHub's audit log, user is whom it was done to. A record may have no actor at all.
var gitHubAudit = common.replacing(profile{
	"actor":  {"actor", "actor.login", "actor.name"},
	"target": {"user", "repo", "org", "business"},
}).preferring(profile{"outcome": {"conclusion"}})

var dialects = []dialect{
	{
		// In OCSF's classes for changes to accounts, rights and groups, user is whom it was done to.
		marks:    [][]string{{"class_uid"}},
		test:     func(marks []string) bool { return slices.Contains([]string{"3001", "3005", "3006"}, marks[0]) },
		fields:   ocsf.replacing(profile{"actor": {"actor.user.name", "actor.user.email_addr", "actor.user.uid", "actor.app_name"}}),
		outcomes: ocsfStatuses,
	},
	{marks: [][]string{{"class_uid"}}, fields: ocsf, outcomes: ocsfStatuses},
	{
		marks:  [][]string{{"_document_id", "at_sign_timestamp", "actor_location.country_code", "programmatic_access_type", "actor_is_bot"}},
		fields: gitHubAudit,
		utc:    []string{"@timestamp", "created_at", "at_sign_timestamp"},
	},
	{
		// GitHub's exports may lack those marks. Its actions have a dot, and its times are milliseconds.
		marks: [][]string{{"action"}, {"created_at", "@timestamp"}, {"org", "business", "repo"}},
		test: func(marks []string) bool {
			return strings.Contains(marks[0], ".") && len(marks[1]) == len("1767607200000") && sinceEpoch(marks[1]) != 0
		},
		fields: gitHubAudit,
	},
	{
		// Microsoft 365. A failed sign-in may have a ResultStatus of Success, which is that of the request.
		marks: [][]string{{"Workload", "RecordType", "OrganizationId", "UserKey"}, {"CreationTime"}},
		fields: common.preferring(profile{
			"id": {"Id"}, "type": {"Operation"}, "actor": {"UserId"}, "target": {"ObjectId"},
			fieldAddress: {"ClientIP", "ClientIPAddress", "ActorIpAddress"},
			"outcome":    {"Operation", "ResultStatus"}, fieldError: {"LogonError"},
		}),
		utc:      []string{"CreationTime"},
		outcomes: map[string]string{"userloginfailed": event.Failure},
	},
	{
		// CloudTrail.
		marks:  [][]string{{"eventSource", "userIdentity"}, {"eventName"}},
		fields: common.preferring(profile{"outcome": {"responseElements.ConsoleLogin"}, fieldError: {"errorCode"}}),
		utc:    []string{"eventTime"},
	},
	{
		// Okta.
		marks:  [][]string{{"eventType"}, {"actor.alternateId", "legacyEventType", "displayMessage"}},
		fields: common.preferring(profile{fieldTime: {"published"}}),
		utc:    []string{"published"},
	},
	{
		// Azure Monitor.
		marks:  [][]string{{"operationName"}, {"tenantId", "resourceId"}, {"category"}},
		fields: common,
		utc:    []string{"time"},
	},
	{
		// Google Workspace.
		marks:  [][]string{{"id.applicationName", "id.uniqueQualifier"}},
		fields: common.preferring(profile{"type": {"events.name"}}),
	},
	{
		// The audit log of Kubernetes.
		marks:  [][]string{{"auditID"}, {"verb"}},
		fields: common.preferring(profile{fieldTime: {"stageTimestamp"}, "type": {"verb"}}),
	},
	{
		// journald writes a value that is not printable as an array of its bytes.
		marks:      [][]string{{"__CURSOR", "__REALTIME_TIMESTAMP", "MESSAGE", "SYSLOG_IDENTIFIER"}},
		fields:     common,
		byteArrays: true,
	},
	{fields: common},
}

// replacing returns p with other paths for some fields.
func (p profile) replacing(fields profile) profile {
	changed := maps.Clone(p)
	maps.Copy(changed, fields)
	return changed
}

// preferring returns p with more paths, which are tried first.
func (p profile) preferring(fields profile) profile {
	changed := maps.Clone(p)
	for name, paths := range fields {
		changed[name] = slices.Concat(paths, p[name])
	}
	return changed
}
