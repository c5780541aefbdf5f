package witness

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/sys/remote"
)

const (
	requestTimeout = 10 * time.Second
	// maxAnswer has room for many post-quantum signatures.
	maxAnswer = 64 << 10
	// maxTries bounds the retries while other instances move the witness on.
	maxTries = 4
)

// A refusal is the error for an answer that asking again will not change.
type refusal event.WitnessRefusal

func (r refusal) Error() string { return string(r.Kind) }

// submit returns the witness's cosignature on c.
func (p *party) submit(ctx context.Context, c ledger.Checkpoint, tiles ledger.TileReader) (none ledger.Cosignature, _ error) {
	old := p.sizes[c.Origin]
	if old > c.Size {
		old = 0 // The witness will then answer with its size again.
	}
	for range maxTries {
		proof, err := ledger.ProveConsistency(c, tiles, old)
		if err != nil {
			return none, err
		}
		status, answer, err := p.post(ctx, old, proof, c)
		if err != nil {
			return none, err
		}
		switch status {
		case http.StatusOK:
			p.sizes[c.Origin] = c.Size
			cosigned, err := p.Key.Join(c, answer)
			if err != nil {
				return none, fmt.Errorf("its answer is %w; check the witness's key and url", err)
			}
			return cosigned, nil
		case http.StatusForbidden, http.StatusNotFound:
			return none, refusal{Kind: event.WitnessUnregistered}
		case http.StatusUnprocessableEntity:
			return none, refusal{Kind: event.WitnessSawOther, Size: old}
		case http.StatusConflict:
			theirs, err := strconv.ParseUint(strings.TrimSpace(answer), 10, 63)
			switch size := int64(theirs); {
			case err != nil:
				return none, errors.New("it answered 409 with no size; check the url")
			case size > c.Size:
				return none, refusal{Kind: event.WitnessSawMore, Size: size}
			case size == old: // This is how version 1.0.0 of the protocol says that it holds another root.
				return none, refusal{Kind: event.WitnessSawOther, Size: size}
			default:
				old, p.sizes[c.Origin] = size, size
			}
		default:
			return none, fmt.Errorf("it answered %d; check the url, and the witness's log", status)
		}
	}
	return none, errors.New("it names another size each time; see the witness's log")
}

func (p *party) post(ctx context.Context, old int64, proof []ledger.Hash, c ledger.Checkpoint) (status int, answer string, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var body strings.Builder
	fmt.Fprintf(&body, "old %d\n", old)
	for _, hash := range proof {
		fmt.Fprintln(&body, hash)
	}
	body.WriteString("\n" + c.Note)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.URL.String(), strings.NewReader(body.String()))
	if err != nil {
		return 0, "", err
	}
	p.retryAfter.Store(0)
	reply, err := p.client.Do(request)
	if err != nil {
		return 0, "", unreachable(err)
	}
	defer reply.Body.Close()
	p.retryAfter.Store(int64(remote.RetryAfter(reply.Header)))
	text, err := io.ReadAll(io.LimitReader(reply.Body, maxAnswer))
	if err != nil {
		return 0, "", unreachable(err)
	}
	return reply.StatusCode, string(text), nil
}

func unreachable(err error) error {
	return errors.New(strings.Replace(remote.Explain(err).Error(), "--ca-file", "ca_file", 1))
}
