package event

// A Mismatch is a row of a side table that is not as Cairn left it. The damage finding about
// the tables stores it as JSON.
type Mismatch struct {
	Table string `json:"table"`
	// Row is the row's path in the index, such as a source and a sender, with slashes between.
	Row string     `json:"row"`
	How RowVerdict `json:"how"`
}

// A RowVerdict is how a row of a side table compares with the signed index of those tables.
type RowVerdict string

// The verdicts. RowUnvouched means that the index can say nothing about the row. It is
// reported once, as LostIndex, which stands for all such rows.
const (
	RowIntact    RowVerdict = ""
	RowChanged   RowVerdict = "changed"
	RowAdded     RowVerdict = "added"
	RowDeleted   RowVerdict = "deleted"
	RowUnvouched RowVerdict = "unvouched"
)

// LostIndex is the Mismatch of an index that is absent or damaged.
var LostIndex = Mismatch{Table: "row_index", How: RowUnvouched}
