package rowindex

import (
	"sync"

	"cairn/internal/ledger"
)

// cacheBytes bounds the pages whose nodes a Cache holds. At the bound it starts afresh.
const cacheBytes = 8 << 20

// A Cache keeps pages that have been checked. They are found by their hashes, so nothing
// in it can be out of date. It is safe for many goroutines. The zero Cache is ready, and a
// nil one keeps nothing.
type Cache struct {
	mu     sync.Mutex
	nodes  map[ledger.Hash]node
	bytes  int
	newest *journal
}

func (c *Cache) node(hash ledger.Hash) node {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.nodes[hash]
}

func (c *Cache) putNode(hash ledger.Hash, n node, size int) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.nodes == nil || c.bytes > cacheBytes {
		c.nodes, c.bytes = map[ledger.Hash]node{}, 0
	}
	c.nodes[hash] = n
	c.bytes += size
}

// journal returns the journal that was last used, or an empty one.
func (c *Cache) journal() *journal {
	if c == nil {
		return &journal{}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.newest == nil {
		return &journal{}
	}
	return c.newest
}

func (c *Cache) putJournal(j *journal) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.newest = j
}
