package index

import (
	"maps"
	"slices"
	"strings"

	"cairn/internal/sys/jsonspan"
)

const (
	// A path with more different values than this, or a longer one, gets no column.
	mostValues   = 4096
	longestValue = 512
	// Paths past these limits are not followed.
	mostPaths   = 8192
	longestPath = 256
	// mostMemory bounds what all the columns of one group take while they are made.
	mostMemory = 32 << 20
)

// Paths says which JSON paths of a group's events have a column.
type Paths struct {
	// Columns has every path that was followed. One with too many values has the zero Place.
	Columns map[string]Place `json:"columns"`
	// Complete means that no event has any other path.
	Complete bool `json:"complete"`
	// Irregular lists the rows for which the columns may be wrong, such as those that repeat a name.
	Irregular []int32 `json:"irregular"`
}

// PathName returns a path's key in Paths.Columns. A name with dots then covers as many steps as
// it spells, as it does for jsonspan.Any.
func PathName(steps []string) string { return "." + strings.Join(steps, ".") }

// A PathsBuilder splits events into a column for each JSON path.
type PathsBuilder struct {
	paths  map[string]*path
	root   member
	result Paths
	// members counts those under root, and memory is about what the columns take.
	members, memory int

	tokens jsonspan.Tokens
	row    int
	// objects counts those that have been entered, which gives each a number.
	objects int
}

// A path has a column until it turns out to have too many values.
type path struct {
	name   string
	column *columnBuilder
	memory int
}

// A member is a name within the objects at one place. Several can lead to the same path.
type member struct {
	path     *path
	children map[string]*member
	// Events tend to be alike, so first guesses at the first child, and next at the following
	// sibling. written is how this name was last written, by which a guess is checked.
	first, next *member
	written     string
	// lastObject is the number of the last object that had this name.
	lastObject int
}

// NewPathsBuilder returns a builder with no events.
func NewPathsBuilder() *PathsBuilder {
	return &PathsBuilder{paths: map[string]*path{}, root: member{path: &path{}}, result: Paths{Columns: map[string]Place{}, Complete: true}}
}

// Add takes in the bytes of the event at a row. The rows must come in order.
func (b *PathsBuilder) Add(row int, raw []byte) {
	tokens, valid := jsonspan.NewTokens(raw)
	if valid {
		b.tokens, b.row = tokens, row
		b.addValue(&b.root, b.tokens.Next())
	}
}

// addValue takes in the value that starts with token. An array stands for each of its elements.
// An object is a value too, whose text is empty.
func (b *PathsBuilder) addValue(m *member, token jsonspan.Value) {
	if token[0] == '[' {
		for element := b.tokens.Next(); element[0] != ']'; element = b.tokens.Next() {
			b.addValue(m, element)
		}
		return
	}
	if p := m.path; p.column != nil {
		b.addEntry(p, token)
	}
	if token[0] == '{' {
		b.addMembers(m)
	}
}

func (b *PathsBuilder) addEntry(p *path, token jsonspan.Value) {
	if len(token) <= longestValue && b.memory < mostMemory {
		growth := p.column.add(b.row, token)
		p.memory += growth
		b.memory += growth
		if len(p.column.written) <= mostValues {
			return
		}
	}
	p.column = nil
	b.memory -= p.memory
}

func (b *PathsBuilder) addMembers(parent *member) {
	b.objects++
	object := b.objects
	guess := &parent.first
	for name := b.tokens.Next(); name[0] != '}'; name = b.tokens.Next() {
		m := *guess
		if m == nil || m.written != string(name) {
			m = b.memberNamed(parent, name)
		}
		if m == nil {
			b.tokens.Skip(b.tokens.Next())
			continue
		}
		*guess = m
		guess = &m.next
		// Of two members with one name only the last counts, and the first is in the columns already.
		if m.lastObject == object {
			b.markIrregular()
		}
		m.lastObject = object
		b.addValue(m, b.tokens.Next())
	}
}

// memberNamed returns nil if the member is not followed.
func (b *PathsBuilder) memberNamed(parent *member, written jsonspan.Value) *member {
	name := written.Text()
	if m := parent.children[name]; m != nil {
		if m.written != string(written) {
			m.written = string(written)
		}
		return m
	}
	pathName := parent.path.name + "." + name
	if b.members >= mostPaths || len(b.paths) >= mostPaths || len(pathName) > longestPath {
		b.result.Complete = false
		if b.paths[pathName] != nil {
			b.markIrregular() // Other names lead to the same path, whose column now lacks this value.
		}
		return nil
	}
	m := &member{path: b.pathNamed(pathName), written: string(written)}
	if parent.children == nil {
		parent.children = map[string]*member{}
	}
	parent.children[name] = m
	b.members++
	return m
}

// pathNamed also makes every path that leads to this one. So if a path is not followed, none
// below it is either, and skipping its value leaves no column short.
func (b *PathsBuilder) pathNamed(name string) *path {
	for prefix := name; prefix != "" && b.paths[prefix] == nil; prefix = prefix[:strings.LastIndexByte(prefix, '.')] {
		b.paths[prefix] = &path{name: prefix, column: &columnBuilder{ids: map[string]uint64{}}}
	}
	return b.paths[name]
}

func (b *PathsBuilder) markIrregular() {
	rows := b.result.Irregular
	if len(rows) == 0 || rows[len(rows)-1] != int32(b.row) {
		b.result.Irregular = append(b.result.Irregular, int32(b.row))
	}
}

// Finish has put store each column, and returns where they all are.
func (b *PathsBuilder) Finish(put func(part []byte) Place) *Paths {
	for _, name := range slices.Sorted(maps.Keys(b.paths)) {
		var place Place
		if column := b.paths[name].column; column != nil {
			place = put(column.encode())
		}
		b.result.Columns[name] = place
	}
	return &b.result
}
