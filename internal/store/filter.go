package store

import (
	"context"
	"fmt"
	"math"
	"strings"

	"cairn/internal/event"
	"cairn/internal/query"
)

// A Clock is the column that a search's times and order refer to.
type Clock string

// The two clocks.
const (
	Occurred Clock = "occurred_at"
	Received Clock = "received_at"
)

// Of returns e's time on this clock.
func (c Clock) Of(e *event.Event) event.Time {
	if c == Received {
		return e.ReceivedAt
	}
	return e.OccurredAt
}

// A Filter selects events by their columns.
type Filter struct {
	// Where holds only what query.Narrow returns. Nil selects everything.
	Where query.Node
	Clock Clock
	// From is inclusive and To exclusive. Nil leaves that end open.
	From, To *event.Time
	// Without leaves out those months.
	Without []AbsentMonths
	// Hint, if set, is what the caller will go on to match against the events' bytes, so
	// that events which cannot match may be left out.
	Hint query.Node
	// Within, unless nil, is what Candidates returned.
	Within []Range

	// unsigned holds the positions of rows that no checkpoint covers, which are left out.
	unsigned []Range
}

// A condition is a growing WHERE clause.
type condition struct {
	dialect Dialect
	text    strings.Builder
	args    []any
}

func (c *condition) add(text string, args ...any) {
	c.text.WriteString(text)
	c.args = append(c.args, args...)
}

func (r *Reader) where(ctx context.Context, f Filter) (*condition, error) {
	f, err := r.onlySigned(ctx, f)
	c := &condition{dialect: r.dialect}
	c.filter(f)
	return c, err
}

// filter writes the WHERE clause of f.
func (c *condition) filter(f Filter) {
	c.add(" where ")
	c.node(f.Where)
	c.withoutRows(f)
	for _, r := range f.unsigned {
		c.add(" and position + 0 not between ? and ?", r.First, r.Last)
	}
	if f.Within != nil {
		c.add(" and " + c.dialect.Within(f.Within))
	}
	c.times(f)
	if f.Clock != Received || f.From == nil && f.To == nil {
		return
	}
	// Events have no index on received_at, but deliveries do, and each is a run of
	// positions. The clock can step back, so the lowest position need not belong to
	// the earliest time. The "+ 0" keeps a planner from walking positions instead.
	c.add(" and position >= (select min(position + 0) from delivery where true")
	c.times(f)
	// The run ends at the next event that starts a delivery. A planted delivery starts none.
	c.add(`) and position < coalesce((select d.position from delivery d
		where d.position = (select max(e.delivery) from audit_event e where e.position = d.position)
		and d.position > (select max(position + 0) from delivery where true`)
	c.times(f)
	c.add(") order by d.position limit 1), ?)", int64(math.MaxInt64))
}

func (c *condition) times(f Filter) {
	if f.From != nil {
		c.add(" and "+string(f.Clock)+" >= ?", *f.From)
	}
	if f.To != nil {
		c.add(" and "+string(f.Clock)+" < ?", *f.To)
	}
}

// node writes n. Column names come from event.Columns; every value is an argument.
func (c *condition) node(n query.Node) {
	switch n := n.(type) {
	case nil:
		c.add("true")
	case query.And:
		c.join(n, " and ", "true")
	case query.Or:
		c.join(n, " or ", "false")
	case query.Not:
		c.add("not (")
		c.node(n.Node)
		c.add(")")
	case query.Text:
		text, args := c.dialect.Contains("text", n.Needle)
		c.add(text, args...)
	case query.Column:
		text, args := c.dialect.Equals(n.Name, n.Pattern[0])
		if len(n.Pattern) > 1 {
			text, args = c.dialect.Matches(n.Name, n.Pattern)
		}
		c.add(text, args...)
	default:
		panic(fmt.Sprintf("store: SQL cannot decide a %T", n))
	}
}

func (c *condition) join(nodes []query.Node, operator, empty string) {
	if len(nodes) == 0 {
		c.add(empty)
		return
	}
	c.add("(")
	for i, n := range nodes {
		if i > 0 {
			c.add(operator)
		}
		c.node(n)
	}
	c.add(")")
}

// EscapeLike makes s match itself in a LIKE pattern whose escape is a backslash.
var EscapeLike = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace
