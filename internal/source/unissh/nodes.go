package unissh

import (
	"encoding/binary"
	"slices"
	"strconv"

	"cairn/internal/event"
	"cairn/internal/source"
)

// A node is what the checker remembers of one version of one entry. An honest log
// has one for each seq.
type node struct {
	seq        int64
	hash       hash
	recordSum  [16]byte
	spaceSum   [8]byte
	position   int64
	recordedAt int64
	// parent is the index, among the nodes of the seq before, of the one that this
	// follows from. It counts only if linked is set.
	parent                       byte
	linked, abandoned, malformed bool
	// erased says that the entry was redacted before its link could be checked.
	erased bool
	// These are empty unless the Checker quotes, but for an event that removes access.
	event, account string
}

const (
	// pageSeqs trades the rows that a batch touches against the bytes that a lone
	// entry rewrites.
	pageSeqs = 16
	// maxName bounds a node's event and account.
	maxName = 64
)

// pages holds the nodes that one check has touched, by seq/pageSeqs.
type pages struct {
	state  source.State
	quote  bool
	loaded map[int64]*[pageSeqs][]*node
}

const pagePrefix = "page/"

func pageKey(page int64) string { return pagePrefix + strconv.FormatInt(page, 10) }

// at returns the nodes of a seq, in order of arrival.
func (p *pages) at(seq int64) []*node { return *p.slot(seq) }

func shortName(name string) string { return event.Shorten(event.Clean(name), maxName) }

func (p *pages) add(n *node) {
	n.event, n.account = shortName(n.event), shortName(n.account)
	*p.slot(n.seq) = append(p.at(n.seq), n)
}

func (p *pages) slot(seq int64) *[]*node {
	number := seq / pageSeqs
	if p.loaded[number] == nil {
		p.loaded[number] = decodePage(number, p.state.Get(pageKey(number)))
	}
	return &p.loaded[number][seq%pageSeqs]
}

func (p *pages) save() {
	for number, page := range p.loaded {
		var b []byte
		for _, n := range slices.Concat(page[:]...) {
			if !p.quote {
				n.event, n.account = unquoted(n.event), ""
			}
			b = n.append(b)
		}
		p.state.Set(pageKey(number), b)
	}
}

// A stored page is its nodes, each of them: a byte each for seq%pageSeqs, flags,
// parent and the lengths of event and account; position and recordedAt, 8 bytes
// each; hash, recordSum and spaceSum; event; account.
const fixedSize = 5 + 8 + 8 + 32 + 16 + 8

func (n *node) flags() []*bool { return []*bool{&n.linked, &n.abandoned, &n.malformed, &n.erased} }

func (n *node) append(b []byte) []byte {
	var flags byte
	for i, set := range n.flags() {
		if *set {
			flags |= 1 << i
		}
	}
	b = append(b, byte(n.seq%pageSeqs), flags, n.parent, byte(len(n.event)), byte(len(n.account)))
	b = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(b, uint64(n.position)), uint64(n.recordedAt))
	b = append(append(append(b, n.hash[:]...), n.recordSum[:]...), n.spaceSum[:]...)
	return append(append(b, n.event...), n.account...)
}

// decodePage stops at bytes that Cairn cannot have written, for the reason that
// check.Load gives.
func decodePage(number int64, b []byte) *[pageSeqs][]*node {
	var page [pageSeqs][]*node
	for len(b) >= fixedSize && b[0] < pageSeqs && len(b) >= fixedSize+int(b[3])+int(b[4]) {
		take := func(size int) (taken []byte) { taken, b = b[:size], b[size:]; return taken }
		head := take(5)
		n := &node{seq: number*pageSeqs + int64(head[0]), parent: head[2]}
		for i, set := range n.flags() {
			*set = head[1]&(1<<i) != 0
		}
		n.position = int64(binary.BigEndian.Uint64(take(8)))
		n.recordedAt = int64(binary.BigEndian.Uint64(take(8)))
		n.hash, n.recordSum, n.spaceSum = hash(take(32)), [16]byte(take(16)), [8]byte(take(8))
		n.event, n.account = string(take(int(head[3]))), string(take(int(head[4])))
		page[head[0]] = append(page[head[0]], n)
	}
	return &page
}
