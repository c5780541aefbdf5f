package auditd

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/elastic/go-libaudit/v2/aucoalesce"
	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"
)

// The structs are drawn by reflection, so a field that the library gains fails this.
func TestStructsAreWrittenAsTheLibraryWould(t *testing.T) {
	type parts struct {
		Summary aucoalesce.Summary   `json:"summary"`
		Process aucoalesce.Process   `json:"process"`
		File    aucoalesce.File      `json:"file"`
		ECS     aucoalesce.ECSFields `json:"ecs"`
	}
	rapid.Check(t, func(t *rapid.T) {
		p, w := rapid.Make[parts]().Draw(t, "parts"), writer{out: []byte("{")}
		w.summary(&p.Summary)
		w.process(&p.Process)
		w.file(&p.File)
		w.ecs(&p.ECS)
		w.close('}')
		if want, _ := json.Marshal(p); string(w.out) != string(want)+"," {
			t.Fatalf("got %s, want %s", w.out, want)
		}
	})
}

func TestMapsAreWrittenWhateverCameBefore(t *testing.T) {
	text := rapid.StringOfN(rapid.SampledFrom([]rune("ab\"\\<\x1d\né")), 0, 3, -1)
	rapid.Check(t, func(t *rapid.T) {
		orders := map[shape][]string{}
		for _, m := range rapid.SliceOf(rapid.MapOfN(text, text, 0, 3)).Draw(t, "maps") {
			w := writer{orders: orders}
			w.object("", m)
			encoded, _ := json.Marshal(m)
			want := jsontext.Value(encoded)
			if err := want.Canonicalize(); err != nil || string(w.out) != fmt.Sprint(want, ",") {
				t.Fatalf("got %s, want %s (%v)", w.out, want, err)
			}
		}
	})
}
