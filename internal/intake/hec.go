package intake

import (
	"net/http"
	"net/url"

	"cairn/internal/source"
	"cairn/internal/source/hec"
)

// collector is at the root because some clients take only a host, a port and a token.
const collector = "/services/collector"

func (in *Intake) collectorRoutes(mux *http.ServeMux) {
	for path, raw := range map[string]bool{"": false, "/event": false, "/event/1.0": false, "/raw": true, "/raw/1.0": true} {
		mux.HandleFunc("POST "+collector+path, in.collect(func(x *exchange) {
			x.added = url.Values{hec.HeaderEndpoint: {hec.Endpoint(raw, x.r.URL.Query())}}
			x.serve()
		}))
		// Docker's driver starts no container unless this is 200.
		mux.HandleFunc("OPTIONS "+collector+path, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Allow", "POST, OPTIONS") })
	}
	for _, version := range []string{"", "/1.0"} {
		mux.HandleFunc("POST "+collector+"/ack"+version, in.collect(func(x *exchange) {
			x.answer(hec.AckDisabled.With("success already means durable; switch acknowledgement off"))
		}))
		mux.HandleFunc("GET "+collector+"/health"+version, func(w http.ResponseWriter, r *http.Request) {
			if x := in.begin(w, r); in.ready != nil && in.ready(r.Context()) != nil {
				x.answer(hec.Unhealthy.With("the trail cannot be written just now"))
			} else {
				x.answer(hec.Healthy.With(""))
			}
		})
	}
}

// collect calls then with the source that the request's token belongs to.
func (in *Intake) collect(then func(*exchange)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		x, request := in.begin(w, r), source.Request{Header: r.Header}
		for _, x.way = range x.collectors {
			if _, err := x.way.kind.Authenticate(request, &x.way.secrets); err == nil {
				then(x)
				return
			}
		}
		// With several sources, nothing says which one the sender meant.
		name := ""
		if len(x.collectors) == 1 {
			name = x.way.Name
			in.metrics.deliveries.WithLabelValues(name, caseNames[source.Refused]).Inc()
		}
		_, cause := hec.Kind{}.Authenticate(request, &source.Secrets{})
		x.noteRefusal(name, cause.Error())
		x.answer(hec.Kind{}.Reply(source.Outcome{Case: source.Refused, Reason: cause.Error(), Cause: cause}))
	}
}

// addCollector refuses a token that another source of kind hec has.
func (s *Setup) addCollector(w *way) error {
	for _, other := range s.collectors {
		for _, secret := range w.Secrets {
			if _, err := other.secrets.Token(secret.Value); err == nil {
				return w.Errorf("its token %s is also that of %q, and the token alone picks the source; give each its own", secret.Name, other.Name)
			}
		}
	}
	s.collectors = append(s.collectors, w)
	return nil
}
