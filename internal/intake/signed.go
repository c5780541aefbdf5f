package intake

import (
	"bytes"
	"context"
	"errors"
	"io"
	"time"
)

// firstBuffer is the room that a signed body starts with. It doubles as the body arrives.
const firstBuffer = 4 << 10

// readSignedBody returns a body whose signature is right. Until that is known, the request uses
// nothing that an authenticated one needs.
func (x *exchange) readSignedBody() (body, error) {
	in := x.steadyBody()
	u := &upload{began: time.Now(), cutOff: in.cutOff}
	defer x.lobby.leave(u)
	wire, err := x.receiveInLobby(in, u)
	if err != nil {
		return body{}, err
	}
	if err := x.checkSignature(wire); err != nil {
		return body{}, err
	}
	return x.readBody(bytes.NewReader(wire), int64(len(wire)))
}

func (x *exchange) receiveInLobby(in io.Reader, u *upload) (wire []byte, err error) {
	defer x.lobby.finish(u)
	limit := x.wireLimit()
	if x.r.ContentLength > limit {
		return nil, x.tooLarge()
	}
	if x.r.ContentLength >= 0 {
		limit = x.r.ContentLength
	}
	// One byte more than the limit shows that a body is over it.
	for int64(len(wire)) <= limit {
		if len(wire) == cap(wire) {
			wire, err = x.enlarge(wire, u, min(max(2*int64(len(wire)), firstBuffer), limit+1))
			if err != nil {
				return nil, err
			}
		}
		n, err := in.Read(wire[len(wire):cap(wire)])
		wire = wire[:len(wire)+n]
		if errors.Is(err, io.EOF) && int64(len(wire)) <= limit {
			return wire, nil
		}
		if errors.Is(err, errCutShort) {
			return nil, err
		}
	}
	return nil, x.tooLarge()
}

// enlarge returns a copy of wire with a capacity of size.
func (x *exchange) enlarge(wire []byte, u *upload, size int64) ([]byte, error) {
	if size > unmetered {
		err := x.wait(func(ctx context.Context) error { return x.lobby.hold(ctx, u, size) })
		if err != nil {
			return nil, err
		}
	}
	return append(make([]byte, 0, size), wire...), nil
}

// checkSignature decompresses one body at a time, since a small one can cost much time and memory.
// A body that cannot be decompressed is checked as it is.
func (x *exchange) checkSignature(wire []byte) error {
	if x.encoding() == "" {
		return x.authenticate(wire)
	}
	return x.workOn(x.lobbyWorker, func() error {
		size, err := x.measure(wire)
		if isOverLimit(err) {
			return err
		}
		if err != nil {
			return x.authenticate(wire)
		}
		plain, err := x.inflate(wire, size)
		if err != nil {
			return err
		}
		return x.authenticate(plain)
	})
}
