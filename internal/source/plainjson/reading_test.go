package plainjson

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"cairn/internal/config"
	"cairn/internal/source"
	"cairn/internal/testkit/sourcetest"
)

func mapped(t *testing.T, m config.Mapping) source.Kind {
	kind, err := New(config.Source{Name: sourcetest.Name, Mapping: m})
	if err != nil {
		t.Fatal(err)
	}
	return kind
}

func TestWrappers(t *testing.T) {
	const a, b = `{"action":"a"}`, `{"eventTime":"2026-01-05T10:00:00Z"}`
	const two = "[ " + a + " ,\n" + b + " ]"
	for _, c := range []struct {
		records *string
		body    string
		// want is nil if the body is one event.
		want []string
	}{
		{nil, `{"Records":` + two + `}`, []string{a, b}},
		{nil, `{"next":"x","links":[{"href":"y"}],"value":` + two + `,"tags":[]}`, []string{a, b}},
		{nil, `[{"items":[` + a + `]},{"items":[` + b + `,{}]}]`, []string{a, b, "{}"}},
		{nil, `{"Records": [ ]}`, []string{}},
		{nil, `{"items":[],"note":"emptied"}`, nil},
		{nil, `{"actor":"pat","items":` + two + `}`, nil},
		{nil, `{"ref":"refs/heads/main","commits":` + two + `,"sender":{"login":"pat"}}`, nil},
		{nil, `{"time":"noon","items":` + two + `}`, nil},
		{nil, `{"_document_id":"d1","items":` + two + `}`, nil},
		{nil, `{"old":` + two + `,"new":` + two + `}`, nil},
		{nil, `{"rows":[{"n":1},{"n":2}]}`, nil},
		{nil, `{"args":["ls",` + a + `]}`, nil},
		{new(""), `{"Records":` + two + `}`, nil},
		{new("data.events"), `{"eventType":"hook","data":{"events":[{"n":1},` + a + `]}}`, []string{`{"n":1}`, a}},
		{new("data.events"), `{"data.events":[]}`, []string{}},
		{new("data.events"), `{"Records":` + two + `}`, nil},
	} {
		body := "\n" + c.body
		events, err := mapped(t, config.Mapping{Records: c.records}).Read(sourcetest.Delivery(body), 10)
		var got []string
		for _, e := range events {
			got = append(got, body[e.Span.Start:e.Span.End()])
		}
		if c.want == nil {
			c.want = []string{c.body}
		}
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, %v", c.body, got, err)
		}
	}
}

func TestRecordsTakeTheirWrappersSender(t *testing.T) {
	e := sourcetest.One(t, with(t, map[string]any{"sender": "host"}), `{"host":"h1","events":[{"action":"a","msg":"m"}]}`)
	sourcetest.Want(t, e, "sender=h1|type=a|text=m")
}

func TestServices(t *testing.T) {
	for body, want := range map[string]string{
		`{"eventTime":"2026-01-05T10:00:00Z","eventSource":"s3","eventName":"GetObject","userIdentity":{"arn":"arn:pat"},` +
			`"sourceIPAddress":"AWS Internal","errorCode":"AccessDenied","resources":[{"ARN":"arn:key"},{"ARN":"arn:bucket"}]}`: "" +
			"type=GetObject|actor=arn:pat|target=arn:key|outcome=failure|text=GetObject arn:key" + at,

		`{"published":"2026-01-05 10:00:00.000","eventtype":"user.session.start","actor":{"id":"00u","alternateId":"pat"},` +
			`"client":{"ipAddress":"192.0.2.7"},"outcome":{"result":"DENY"},"target":[{"displayName":"Wiki"}]}`: "" +
			"type=user.session.start|actor=pat|ip=192.0.2.7|target=Wiki|outcome=failure|text=user.session.start Wiki" + at,

		`{"CreationTime":"2026-01-05T10:00:00","Workload":"x","Operation":"UserLoginFailed","ResultStatus":"Success",` +
			`"UserId":"pat","ObjectId":"app","ClientIP":"[2001:db8::1]:443"}`: "" +
			"type=UserLoginFailed|actor=pat|ip=2001:db8::1|target=app|outcome=failure|text=UserLoginFailed app" + at,

		`{"id":{"time":"2026-01-05T10:00:00.000Z","uniqueQualifier":"7"},"actor":{"email":"pat"},"events":[{"type":"login","name":"logout"}],"msg":"m"}`: "" +
			"id=7|type=logout|actor=pat|text=m" + at,

		`{"created_at":1767607200000,"action":"org.remove_member","org":"acme","user":"pat"}`: "type=org.remove_member|target=pat|text=org.remove_member pat" + at,
		`{"action":"user.login","org":"acme","user":"pat","msg":"m"}`:                         "type=user.login|actor=pat|text=m",
		`{"class_uid":3001,"user":{"name":"pat"}}`:                                            "type=3001|target=pat|text=3001 pat",
		`{"class_uid":3002,"user":{"name":"pat"}}`:                                            "type=3002|actor=pat|target=pat|text=3002 pat",

		`{"MESSAGE":[99,97,102,195,169,10],"_EXE":[47,120],"SYSLOG_IDENTIFIER":["a",[98]]}`: "type=a b|exe=/x|text=café",
		`{"message":[1,2]}`:                       "text=1 2",
		`{"ip":["::ffff:192.0.2.7","h"],"msg":1}`: "ip=192.0.2.7 h|text=1",
		`{"note":"caf\u00e9 a\/b","n":1.0}`:       `text={"note":"café a/b","n":1.0}`,
	} {
		sourcetest.Want(t, sourcetest.One(t, with(t, nil), body), want)
	}
}

func TestARecordWithNoMessageIsItsWholeText(t *testing.T) {
	body := `{"filler":"` + strings.Repeat("x", 5000) + `","note":"marzipan"}`
	sourcetest.Want(t, sourcetest.One(t, with(t, nil), body), "text="+body)
}

func TestWhichTimesAreFaults(t *testing.T) {
	const dated, absent = "dated", ""
	for body, want := range map[string]string{
		`{"time":"noon","created_at":1767607200}`:            dated,
		`{"time":"0001-01-01T00:00:00Z","ts":1767607200}`:    dated,
		`{"timestamp":{"seconds":"1767607200","nanos":0}}`:   dated,
		`{"t":{"$date":"2026-01-05T10:00:00.000+00:00"}}`:    dated,
		`{"time":{"$date":{"$numberLong":"1767607200000"}}}`: dated,
		`{"time":null,"ts":"","date":0,"timestamp":{}}`:      absent,
		`{"time":0.032,"published":true,"created":"by me"}`:  absent,
		`{"created_at":"noon"}`:                              "created_at",
		`{"timestamp":[2026,1,5,10,0]}`:                      "timestamp",
		`{"published":"2026-01-05T10:00:00"}`:                "published has no zone",
		`{"CreationTime":"2026-01-05T10:00:00"}`:             "CreationTime has no zone",
	} {
		e, got := sourcetest.One(t, with(t, nil), body), absent
		switch {
		case e.BadTime != nil && e.BadTime.NoZone:
			got = e.BadTime.Field + " has no zone"
		case e.BadTime != nil:
			got = e.BadTime.Field
		case e.OccurredAt == 1767607200_000000:
			got = dated
		case e.OccurredAt != 0:
			got = e.OccurredAt.String()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

func TestAServicesUTCOutranksTheSourcesZone(t *testing.T) {
	s := config.Source{Name: sourcetest.Name}
	s.TimeZone = "Asia/Tokyo"
	kind, err := New(s)
	if err != nil {
		t.Fatal(err)
	}
	sourcetest.Want(t, sourcetest.One(t, kind, `{"CreationTime":"2026-01-05T10:00:00","RecordType":8,"msg":"m"}`), "text=m"+at)
	sourcetest.Want(t, sourcetest.One(t, kind, `{"CreationTime":"2026-01-05T19:00:00","msg":"m"}`), "text=m"+at)
}

func TestConfiguredPathsGoThroughArrays(t *testing.T) {
	kind := with(t, map[string]any{"target": "a.b.name", "time": "a.at", "outcome": "a.ok", "text": "m"})
	body := `{"m":"m","a":[{"b":[{"name":"x"},{"name":"y"}]},{"b":{"name":"z"},"at":1767607200,"ok":false}]}`
	sourcetest.Want(t, sourcetest.One(t, kind, body), "target=x y z|outcome=failure|text=m"+at)
}

func TestOutcomes(t *testing.T) {
	kind := mapped(t, config.Mapping{Outcomes: map[string]any{"Failure": []any{"BLOCK", int64(302)}, "success": []any{int64(0), "error"}}})
	for status, want := range map[string]string{
		`"block"`: "failure", `302`: "failure", `0.0`: "success", `"Error"`: "success", `"denied"`: "failure", `"other"`: "",
		`403.0`: "failure", `"2.0e2"`: "success", `" 404 Not Found"`: "failure", `"403 rows"`: "", `403.5`: "",
	} {
		if got := sourcetest.One(t, kind, `{"status":`+status+`}`).Outcome; got != want {
			t.Errorf("%s: got %q, want %q", status, got, want)
		}
	}
}

func TestBadOutcomesAndRecords(t *testing.T) {
	for want, m := range map[string]config.Mapping{
		"outcomes.denied is no outcome": {Outcomes: map[string]any{"denied": "x"}},
		"both a success and a failure":  {Outcomes: map[string]any{"success": "x", "failure": "X"}},
		"must list words":               {Outcomes: map[string]any{"success": []any{[]any{}}}},
		"records is not a path":         {Records: new("$.Records[*]")},
	} {
		if _, err := New(config.Source{Mapping: m}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
