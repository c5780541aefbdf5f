package mapping

// The fields that are no column.
const (
	fieldTime = "time"
	// fieldMaybeTime has names that are not always of a time, so one that cannot be read is no fault.
	fieldMaybeTime = "maybe time"
	// fieldUnique is an id that its format promises to give no other event. Stored keys are
	// derived from it, so a name added here would store every record that has it again.
	fieldUnique = "unique"
	// fieldDetail follows the message, which in OCSF is often the same for a whole class.
	fieldDetail = "detail"
	// fieldAddress fills ip only with an address, because its names may also hold a service's name.
	fieldAddress = "address"
	// fieldError makes the outcome a failure, whatever it holds.
	fieldError = "error"
)

// companions names, for a column, the field that is given up when the column is configured.
var companions = map[string]string{
	"id": fieldUnique, fieldTime: fieldMaybeTime, "ip": fieldAddress, "outcome": fieldError, "text": fieldDetail,
}

// A profile gives the paths to try for each field, best first.
type profile map[string][]string

// common knows the names of log shippers, logging libraries, journald, the Elastic Common
// Schema and the usual cloud services. It names no sender: a field called host is as often
// a web site, a visitor or a container, each of which would fall silent.
var common = profile{
	fieldUnique: {"_document_id", "__CURSOR"},
	"id":        {"id", "event.id", "eventID", "uuid", "insertId", "auditID", "id.uniqueQualifier"},
	fieldTime: {
		"@timestamp", "timestamp", "time", "ts", "occurred_at", "created_at", "__REALTIME_TIMESTAMP", "date",
		"eventTime", "EventTime", "event_time", "eventTimestamp", "event_timestamp", "activityDateTime", "createdDateTime",
		"properties.activityDateTime", "properties.createdDateTime", "id.time", "CreationTime", "TimeGenerated", "TimeCreated",
		"stageTimestamp", "requestReceivedTimestamp", "timeUnixNano", "_SOURCE_REALTIME_TIMESTAMP", "EdgeStartTimestamp",
		"occurredAt", "createdAt", "Timestamp", "timeStamp", "TimeStamp", "Time", "datetime", "dateTime", "DateTime", "date_time",
		"@t", "t.$date", "_time", "asctime", "timeMillis", "time_iso8601", "time_local", "date_create", "at_sign_timestamp",
	},
	fieldMaybeTime: {"published", "created", "when", "event.created"},
	"type": {
		"event.action", "event_type", "action", "type", "event", "SYSLOG_IDENTIFIER",
		"eventName", "eventType", "event_name", "activityDisplayName", "properties.activityDisplayName",
		"operationName", "operationName.value", "protoPayload.methodName",
	},
	"actor": {
		"actor", "actor.name", "actor.login", "actor.email", "actor.alternateId", "actor.id",
		"user", "user.name", "user.email", "user.id", "username", "user.username", "userName", "user_name",
		"userIdentity.arn", "userIdentity.userName", "userIdentity.invokedBy", "userIdentity.principalId",
		"initiatedBy.user.userPrincipalName", "initiatedBy.app.displayName", "userPrincipalName",
		"properties.initiatedBy.user.userPrincipalName", "properties.initiatedBy.app.displayName", "properties.userPrincipalName",
		"protoPayload.authenticationInfo.principalEmail", "actor.user.email", "actor.key", "sender.login",
	},
	"exe": {"exe", "process.executable", "_EXE"},
	"ip":  {"ip", "ip_address", "actor_ip", "client_ip", "remote_addr", "source.ip", "client.ip"},
	fieldAddress: {
		"sourceIPAddress", "ipAddress", "client.ipAddress", "ClientIP", "clientIp", "callerIpAddress", "source_ip", "src_ip", "remote_ip",
		"initiatedBy.user.ipAddress", "protoPayload.requestMetadata.callerIp",
	},
	"target": {
		"target", "target.name", "target.displayName", "target.id", "resource", "resource.name", "resource.id", "repo",
		"resources.ARN", "targetResources.userPrincipalName", "targetResources.displayName", "protoPayload.resourceName",
	},
	"outcome": {
		"outcome", "event.outcome", "result", "success", "status",
		"outcome.result", "properties.result", "status_code", "statusCode", "http.response.status_code", "responseStatus.code",
	},
	"text": {"message", "msg", "log", "MESSAGE", "text"},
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
