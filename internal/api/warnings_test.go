package api

import (
	"net/url"
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/source/corvo"
	"cairn/internal/testkit/trailtest"
)

var answeringRoutes = []string{"events", "count", "histogram", "top"}

func TestASourceThatIsNowhereWarns(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		r.Submit(r.Prepare(corvo.Kind{}, &event.Delivery{Source: "former", Kind: "corvo", Via: event.ViaHTTP, Body: trailtest.Array(trailtest.Jobs("a", 1, 1)...)}))
		for q, want := range map[string]bool{
			"source:agents": false, "source:cairn": false, "source:former": false, "source:for*": false,
			"source:agnets": true, "NOT source:agnets": true, "source:x*": true,
		} {
			for _, route := range append(answeringRoutes, "stream") {
				answer := r.text("/api/" + route + "?q=" + url.QueryEscape(q))
				if strings.Contains(answer, "matches no source") != want {
					t.Errorf("%s, %s: got %s", route, q, answer)
				}
			}
		}
	})
}

func TestAnEmptyResultSaysWhatRawWouldFind(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		r.Send(`{"host":"a","item":"Marzipan","event":{"summary":{"how":"order"}}}`)
		for q, want := range map[string]bool{
			"marzipan": true, "sender:a (marzipan OR nougat)": true,
			"nougat": false, "sender:b marzipan": false, "raw:marzipan": false, "sender:a OR marzipan": false,
		} {
			for _, route := range answeringRoutes {
				answer := r.text("/api/" + route + "?q=" + url.QueryEscape(q))
				if strings.Contains(answer, "raw:marzipan finds it") != want || strings.Contains(answer, "raw:nougat") {
					t.Errorf("%s, %s: got %s", route, q, answer)
				}
			}
		}
	})
}
