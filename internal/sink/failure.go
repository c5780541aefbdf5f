package sink

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/textproto"
	"net/url"
	"time"

	"github.com/wneessen/go-mail"
)

// A failure is why a send failed. Its code is shown to every reader, so it holds no
// address and none of the receiver's words. The cause is for the log.
type failure struct {
	code       string
	cause      error
	retryAfter time.Duration
}

// A refusal is an HTTP status other than 2xx.
type refusal struct {
	status     int
	retryAfter time.Duration
}

func (r refusal) Error() string { return fmt.Sprint("the receiver answered ", r.status) }

func classify(err error) failure {
	// A URL may be a secret.
	if outer, ok := errors.AsType[*url.Error](err); ok {
		err = outer.Err
	}
	f := failure{code: "request", cause: err}
	network, _ := errors.AsType[net.Error](err)
	operation, _ := errors.AsType[*net.OpError](err)
	refused, _ := errors.AsType[refusal](err)
	reply, _ := errors.AsType[*textproto.Error](err)
	unsent, _ := errors.AsType[*mail.SendError](err)
	switch {
	case refused.status > 0:
		f.code, f.retryAfter = fmt.Sprint("http_", refused.status), refused.retryAfter
	case reply != nil:
		f.code = fmt.Sprint("smtp_", reply.Code)
	case unsent != nil && unsent.ErrorCode() > 0:
		f.code = fmt.Sprint("smtp_", unsent.ErrorCode())
	case errors.As(err, new(*net.DNSError)):
		f.code = "dns"
	case errors.Is(err, context.DeadlineExceeded), network != nil && network.Timeout():
		f.code = "timeout"
	case errors.As(err, new(*tls.CertificateVerificationError)), errors.As(err, &tls.RecordHeaderError{}),
		errors.Is(err, http.ErrSchemeMismatch), operation != nil && operation.Op == "remote error":
		f.code = "tls"
	case operation != nil && operation.Op == "dial":
		f.code = "connect"
	}
	return f
}
