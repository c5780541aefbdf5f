package codeherder

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"

	"cairn/internal/sys/jsonspan"
	"cairn/internal/words"
)

const digestType = "webhook.digest"

// A digest lists the hashes of deliveries, and links to the digest before it.
type digest struct {
	subscription   string
	seq            int64 // zero if it is unusable
	previous, hash string
	records        []record
	// flaw, if set, is why the digest proves nothing.
	flaw string
}

// A record is a digest's word about one delivery.
type record struct {
	id, sum  string
	isDigest bool
}

var (
	digestPicker = jsonspan.NewPicker("subscriptionId", "seq", "prevDigestHash", "digestHash", "records")
	recordPicker = jsonspan.NewPicker("deliveryId", "eventId", "eventType", "sha256")
)

// digestIn returns the digest in an envelope, or nil. Where the envelope names no
// event type, a digest is known by its keys.
func digestIn(eventType string, content jsonspan.Value) *digest {
	if eventType != digestType {
		if strings.Contains(eventType, ".") {
			return nil
		}
		if v, err := digestPicker.Pick(content); err != nil || v[1] == nil || v[2] == nil && v[3] == nil {
			return nil
		}
	}
	return readDigest(content)
}

// readDigest reads a digest object, and checks all that needs no other digest.
func readDigest(object jsonspan.Value) *digest {
	v, err := digestPicker.Pick(object)
	if err != nil {
		return &digest{flaw: "holds no digest"}
	}
	d := &digest{subscription: v[0].Text(), previous: v[2].Text(), hash: v[3].Text()}
	// A tool that rewrites a deletions reply may spell 3 as 3.0.
	if seq, err := strconv.ParseFloat(v[1].Text(), 64); err == nil && seq >= 1 && seq <= maxSeq && seq == math.Trunc(seq) {
		d.seq = int64(seq)
	}
	text := sha256.New()
	fmt.Fprintf(text, "codeherder-webhook-digest-v1\n%s\n%d\n%s\n", d.subscription, d.seq, d.previous)
	// A separator inside a value would let two different digests share a hash.
	ambiguous := strings.Contains(d.subscription+d.previous, "\n")
	for element := range v[4].Elements() {
		r, err := recordPicker.Pick(element)
		if err != nil || r[0].Text() == "" {
			ambiguous = true
			break
		}
		id, eventID, eventType, sum := r[0].Text(), r[1].Text(), r[2].Text(), r[3].Text()
		fmt.Fprintf(text, "%s %s %s %s\n", id, eventID, eventType, sum)
		ambiguous = ambiguous || strings.ContainsAny(id+eventID+sum, " \n") || strings.Contains(eventType, "\n")
		d.records = append(d.records, record{canonical(id), strings.ToLower(sum), eventType == digestType})
	}
	switch {
	case d.seq == 0:
		d.flaw = "has no usable seq"
	case d.subscription == "":
		d.flaw = "names no subscription"
	case ambiguous:
		d.flaw = fmt.Sprintf("is digest %d with a malformed field or record", d.seq)
	case hex.EncodeToString(text.Sum(nil)) != d.hash:
		d.flaw = fmt.Sprintf("is digest %d but does not match its digestHash", d.seq)
	case d.seq == 1 && d.previous != "":
		d.flaw = "is digest 1 but links to an earlier one"
	}
	return d
}

func (d *digest) String() string {
	return fmt.Sprintf("digest %d lists %s", d.seq, words.Plural(len(d.records), "delivery", "deliveries"))
}
