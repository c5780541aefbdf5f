package ledger

// A Prover makes many inclusion proofs under one checkpoint. Neighbours share most of their
// paths, so in order of position it reads about one tile for each 256 leaves.
type Prover struct {
	checkpoint Checkpoint
	source     TileReader
	tiles      TileReader
	nodes      map[int64]Hash // by tlog's stored hash index
}

// proverNodes bounds what a Prover remembers, and with it the tiles that those came from.
const proverNodes = 4096

// NewProver proves events under c, from the tiles of its epoch.
func NewProver(c Checkpoint, read TileReader) *Prover { return &Prover{checkpoint: c, source: read} }

// ReadHashes implements tlog.HashReader. It authenticates nothing.
func (pr *Prover) ReadHashes(indexes []int64) ([]Hash, error) {
	if pr.nodes == nil || len(pr.nodes) > proverNodes {
		pr.tiles, pr.nodes = pr.source.remembering(), map[int64]Hash{}
	}
	hashes := make([]Hash, len(indexes))
	for i, index := range indexes {
		if _, known := pr.nodes[index]; !known {
			read, err := pr.tiles.ReadHashes(indexes[i : i+1])
			if err != nil {
				return nil, err
			}
			pr.nodes[index] = read[0]
		}
		hashes[i] = pr.nodes[index]
	}
	return hashes, nil
}
