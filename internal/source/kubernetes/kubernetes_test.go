package kubernetes

import (
	"strings"
	"testing"

	"cairn/internal/source"
	"cairn/internal/testkit/sourcetest"
)

var kind = Kind{source: sourcetest.Name}

const exec = `{"auditID":"a1","stage":"ResponseComplete","verb":"create","requestURI":"/api/v1/namespaces/prod/pods/web-0/exec?command=sh&command=-c&command=id+-u",` +
	`"user":{"username":"sam"},"impersonatedUser":{"username":"pat"},"sourceIPs":["forged","192.0.2.7"],"responseStatus":{"code":403,"reason":"Forbidden"},` +
	`"objectRef":{"resource":"pods","subresource":"exec","namespace":"prod","name":"web-0"},"stageTimestamp":"2026-01-05T10:00:00.000001Z"}`

func list(items ...string) string {
	return `{"kind":"EventList","metadata":{},"items": [` + strings.Join(items, " , ") + "]}\n"
}

func TestColumns(t *testing.T) {
	for item, want := range map[string]string{
		exec: "id=a1|type=pods/exec.create|actor=sam|uid=pat|ip=192.0.2.7|target=prod/web-0|outcome=failure|" +
			"text=create pods/exec prod/web-0 -- sh -c id -u (as pat): 403 Forbidden|at=2026-01-05T10:00:00.000001Z",

		`{"verb":"get","user":{"username":"sam"},"impersonatedUser":{"username":"pat","groups":["system:masters","system:authenticated"]},` +
			`"sourceIPs":["::ffff:192.0.2.7"],"responseStatus":{"code":403.0},"stageTimestamp":"?","requestReceivedTimestamp":"2026-01-05T10:00:00Z"}`: "" +
			"type=get|actor=sam|uid=pat|ip=192.0.2.7|outcome=failure|text=get (as pat) (with groups system:masters): 403.0|at=2026-01-05T10:00:00.000000Z",

		`{"verb":"list","stage":"RequestReceived","objectRef":{"resource":"secrets","namespace":"prod"}}`: "type=secrets.list|target=prod|text=list secrets in prod (received)",
		`{"verb":"delete","objectRef":{"resource":"namespaces","namespace":"prod","name":"prod"}}`:        "type=namespaces.delete|target=prod|text=delete namespaces prod",
		`{"verb":"get","requestURI":"/readyz?verbose","responseStatus":{"code":200}}`:                     "type=get|target=/readyz|outcome=success|text=get /readyz",
	} {
		e := sourcetest.One(t, kind, "\n"+list(item))
		sourcetest.Want(t, e, want)
		if got, _ := e.Span.In([]byte("\n" + list(item))); string(got) != item {
			t.Errorf("the bytes are %s", got)
		}
	}
}

func TestACallerCannotHideBehindAnAuditID(t *testing.T) {
	for again, want := range map[string]source.Novelty{
		list(exec): source.Duplicate,
		`{"kind":"Event","apiVersion":"audit.k8s.io/v1",` + exec[1:]:          source.Duplicate,
		list(strings.Replace(exec, "sam", "eve", 1)):                          source.New,
		list(strings.Replace(exec, "ResponseComplete", "ResponseStarted", 1)): source.New,
	} {
		if got := sourcetest.Novelty(sourcetest.One(t, kind, list(exec)), sourcetest.One(t, kind, again)); got != want {
			t.Errorf("%s: got %v, want %v", again, got, want)
		}
	}
}

func TestAnEmptyListIsNoEvent(t *testing.T) {
	if events, err := kind.Read(sourcetest.Delivery(list()+`{"kind":"EventList","items":null}`), 1); len(events) > 0 || err != nil {
		t.Errorf("got %v, %v", events, err)
	}
}

func FuzzRead(f *testing.F) { sourcetest.Fuzz(f, kind, []string{exec, list(exec, exec)}) }
