package intake

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"cairn/internal/store"
	"cairn/internal/writer"
)

func TestGiteaIsAnsweredBeforeItGivesUp(t *testing.T) {
	if got := (&Intake{patience: defaultPatience}).giteaPatience(); got >= 5*time.Second {
		t.Errorf("Gitea is kept waiting for %v", got)
	}
}

func TestGiteasDeliveryIsStillStoredAfterAnEarly503(t *testing.T) {
	t.Parallel()
	r := newRig(t, sqlite(t), rigOptions{patience: 5 * time.Second})
	deliver := func(id string) (status int, text string) {
		const body = `{"action":"created"}`
		mac := hmac.New(sha256.New, []byte("shared"))
		mac.Write([]byte(body))
		request, err := http.NewRequest(http.MethodPost, r.server.URL+"/api/ingest/signed", strings.NewReader(body))
		must(t, err)
		request.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
		request.Header.Set("X-GitHub-Delivery", id)
		request.Header.Set(giteaHeader, id)
		reply, err := r.server.Client().Do(request)
		must(t, err)
		defer reply.Body.Close()
		return r.read(reply)
	}
	if status, text := deliver("prompt"); status/100 != 2 {
		t.Fatalf("got %d %s", status, text)
	}

	busy, release := make(chan struct{}), make(chan struct{})
	go func() {
		_ = r.Writer.Amend(t.Context(), func(context.Context, *store.Tx, writer.Moment) error {
			close(busy)
			<-release
			return nil
		})
	}()
	<-busy
	status, text := deliver("slow")
	close(release)
	if status != http.StatusServiceUnavailable || !strings.Contains(text, "not stored yet") {
		t.Errorf("got %d %s", status, text)
	}
	r.server.Close() // which waits for the exchange to end
	r.wantEvents("source:signed", 2)
}
