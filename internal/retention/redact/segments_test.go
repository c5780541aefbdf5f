package redact_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/retention/redact"
	"cairn/internal/search"
	"cairn/internal/segment"
	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
)

// wantGoneFromSegments also wants each stored file to be what Write makes of the events that are
// left. It then holds nothing else, however it is compressed.
func wantGoneFromSegments(t *testing.T, tr *trailtest.Trail, text string) {
	t.Helper()
	wantGone(t, tr, text)
	var chunks int64
	for _, s := range tr.Segments() {
		draft, err := segment.NewDraft(t.Context(), tr.Reader, s.Month, s.First, s.Last)
		must(t, err)
		if draft.Segment.SegmentFiles != s.SegmentFiles {
			t.Errorf("the segment of positions %d to %d holds more than its events", s.First, s.Last)
		}
		chunks += store.ChunksIn(s.Size) + store.ChunksIn(s.Index.Size)
	}
	if stored := tr.Number("select count(*) from segment_chunk"); stored != chunks {
		t.Errorf("there are %d chunks, and the segments have %d", stored, chunks)
	}
}

// pieceOf returns bytes of a stored file that no other file has.
func pieceOf(t *testing.T, tr *trailtest.Trail, s store.Segment) string {
	chunks, err := tr.Reader.Chunks(t.Context(), &s, store.IndexOfEvents, 0, 0)
	must(t, err)
	// An index ends with the hashes of the files. A page of the database may split any one piece.
	for end := len(chunks[0]); end > 48; end -= 16 {
		if piece := string(chunks[0][end-48 : end]); filesWith(t, tr, piece) != nil {
			return piece
		}
	}
	t.Fatal("the search of the files does not find the segment")
	return ""
}

func TestNoCopyIsLeftInAnySegment(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(job(1), secret, job(2))
		tr.Seal()
		tr.Send(job(3))
		tr.Seal()
		tr.NextMonth()
		tr.Send(secret, job(4)) // a retry, whose segment is pruned
		tr.Seal()
		tr.Send(secret, job(5)) // one that is sealed and still has its rows
		_, err := tr.Sealer(0).SealNext(t.Context(), ledger.MaxPosition)
		must(t, err)
		tr.Send(secret, job(6)) // and one that is unsealed
		before := tr.Segments()
		piece := pieceOf(t, tr, before[0])

		result, err := erase(t, tr, 1)
		must(t, err)
		wantGoneFromSegments(t, tr, "hunter2")
		if names := filesWith(t, tr, piece); names != nil || result.Deliveries != 4 {
			t.Errorf("got %+v, and the old segment is in %q", result, names)
		}
		after := tr.Segments()
		if after[0].Replaces != before[0].ID || after[1].ID != before[1].ID {
			t.Errorf("the segments were %+v, and are %+v", before, after)
		}
		for _, e := range tr.Events("job") {
			proof, err := search.Prove(t.Context(), tr.Reader, &e)
			must(t, err)
			must(t, ledger.CheckInclusion(proof, tr.Bytes(e), tr.Key()))
		}

		_, err = erase(t, tr, 2) // the same segment again
		must(t, err)
		tr.Seal()
		wantGoneFromSegments(t, tr, "job 2")
	})
}

func TestAQuoteInASealedFindingGoesToo(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(secret, job(1))
		tr.Seal()
		fireAsInFormat1(t, tr, tr.Events("hunter2")[0])
		tr.Seal()
		acknowledgeAll(t, tr)
		tr.Seal()
		if outcome := eraseMatches(t, tr, "source:agents hunter2"); outcome.Quoting != 2 {
			t.Errorf("got %+v", outcome)
		}
		wantGoneFromSegments(t, tr, "hunter2")
		if f := shown(t, tr); f.State != event.Acknowledged || f.Note != "seen" {
			t.Errorf("got %+v", f)
		}
	})
}

// sealingMeanwhile seals the trail just after the nth look at its catalogue.
type sealingMeanwhile struct {
	redact.Reader
	other *trailtest.Trail
	looks *int
}

func (s sealingMeanwhile) Catalogue(ctx context.Context) (*store.Catalogue, error) {
	catalogue, err := s.Reader.Catalogue(ctx)
	*s.looks--
	if *s.looks == 0 {
		s.other.Seal()
	}
	return catalogue, err
}

func numberedSecret(n int) (element, password string) {
	password = fmt.Sprintf("hunter%dx", n)
	return strings.ReplaceAll(trailtest.Element("a", fmt.Sprint("s", n), "mysql", password), "1000", password), password
}

func TestEventsMayBeSealedAtAnyPointOfARedaction(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		other := tr.Join()
		for n, looks := 1, 0; looks <= 0; n++ {
			element, password := numberedSecret(n)
			tr.Send(job(2*n), element)
			tr.Send(element, job(2*n+1))
			looks = n
			eraser := redact.Eraser{Writer: tr.Owner(), Trail: sealingMeanwhile{tr.Reader, other, &looks}}
			_, err := eraser.Erase(t.Context(), requestsFor(tr.Events(password)))
			must(t, err)
			wantGoneFromSegments(t, tr, password)
		}
		if len(tr.Segments()) == 0 {
			t.Error("nothing was sealed")
		}
	})
}

func TestARewriteMayStopAtAnyStep(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		stopper := tr.StopCommits()
		for step, reached := 1, true; reached; step++ {
			element, password := numberedSecret(step)
			tr.Send(job(2*step), element)
			tr.Seal()
			tr.Send(element, job(2*step+1))
			tr.Seal()
			requests := requestsFor(tr.Events(password))
			stopper.StopAt(step)
			_, err := eraser(tr).Erase(t.Context(), requests)
			reached = stopper.Disarm()
			if !reached && (err != nil || step < 3) {
				t.Fatalf("step %d: %v", step, err)
			}
			tr.MustVerify()
			_, err = eraser(tr).Erase(t.Context(), requests)
			must(t, err)
			wantGoneFromSegments(t, tr, password)
			jobs, redacted := len(tr.Events("job")), len(tr.Events("type:redacted"))
			if jobs != 2*step || redacted != step {
				t.Fatalf("after step %d: %d jobs and %d redacted events", step, jobs, redacted)
			}
		}
	})
}

func TestADamagedSegmentIsNotRewritten(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	tr.Send(job(1), secret)
	tr.Seal()
	damaged := tr.Segments()[0]
	tr.DamageChunks(damaged, store.EventsFile)
	tr.Start()
	if _, err := erase(t, tr, 1); err == nil || tr.Segments()[0].ID != damaged.ID {
		t.Errorf("got %v, and the segments %+v", err, tr.Segments())
	}
}
