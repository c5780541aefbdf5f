package api

import (
	"fmt"
	"testing"
)

func TestOutagesAndHoldsNeedWords(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		r.call(200, "admin", "POST /api/holds", `{"from":"2026-01","reason":"訴"}`)
		hold := r.Events("source:cairn actor:admin")[0].Position
		for _, blank := range []string{`null`, `""`, `" \r\n\t"`, `"\u00a0\u3000"`, `"\u200b\ufeff"`, `"\u0000"`} {
			r.call(400, "admin", "POST /api/holds", `{"from":"2026-01","reason":`+blank+`}`)
			r.call(400, "admin", fmt.Sprintf("POST /api/holds/%d/lift", hold), `{"reason":`+blank+`}`)
			r.call(400, "admin", "POST /api/outages/0/explain", `{"remedy":"a new disk","cause":`+blank+`}`)
		}
		if recorded := r.Events("source:cairn actor:admin"); len(recorded) != 1 {
			t.Errorf("the trail has %+v", recorded)
		}
		r.call(204, "admin", fmt.Sprintf("POST /api/holds/%d/lift", hold), `{"reason":"settled"}`)
	})
}
