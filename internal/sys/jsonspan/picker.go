package jsonspan

import (
	"slices"
	"strconv"
	"strings"
)

// A Picker takes the values at a fixed set of paths out of documents. It is safe
// for concurrent use.
type Picker struct {
	root  step
	paths int
}

// A step is a node in the tree of paths. Its numbers are indices of paths.
type step struct {
	name   string
	next   []*step
	byName map[string]*step // next again, once it is long
	ending []int            // the paths that end here
	beyond []int            // the paths that go further
}

// NewPicker returns a Picker for dotted paths such as "event.process.args". One
// path may be a prefix of another.
func NewPicker(paths ...string) *Picker {
	names := make([][]string, len(paths))
	for i, path := range paths {
		names[i] = strings.Split(path, ".")
	}
	return NewPickerOfNames(names)
}

// NewPickerOfNames is NewPicker for paths whose names may hold dots.
func NewPickerOfNames(paths [][]string) *Picker {
	p := &Picker{paths: len(paths)}
	for i, path := range paths {
		at := &p.root
		for _, name := range path {
			at.beyond = append(at.beyond, i)
			next := at.find([]byte(name))
			if next == nil {
				next = &step{name: name}
				at.add(next)
			}
			at = next
		}
		at.ending = append(at.ending, i)
	}
	return p
}

// fewNames is how many names cost less to compare than one costs to hash.
const fewNames = 32

func (s *step) add(next *step) {
	s.next = append(s.next, next)
	if len(s.next) <= fewNames {
		return
	}
	if s.byName == nil {
		s.byName = map[string]*step{}
	}
	for _, each := range s.next[len(s.byName):] {
		s.byName[each.name] = each
	}
}

func (s *step) find(name []byte) *step {
	if s.byName != nil {
		return s.byName[string(name)]
	}
	for _, next := range s.next {
		if next.name == string(name) {
			return next
		}
	}
	return nil
}

// Pick checks that doc is one JSON value, after an optional byte order mark, and
// returns a subslice of it for each path, in order. A path that leads nowhere or
// through anything but objects gives nil.
func (p *Picker) Pick(doc []byte) ([]Value, error) { return p.PickInto(nil, doc) }

// PickInto is Pick, in the room of an earlier result.
func (p *Picker) PickInto(room []Value, doc []byte) ([]Value, error) {
	r := newReader(doc)
	defer r.release()
	values := slices.Grow(room[:0], p.paths)[:p.paths]
	if _, err := p.root.read(r, values); err != nil {
		return nil, r.explain(err)
	}
	if err := r.finish(); err != nil {
		return nil, err
	}
	return values, nil
}

// Each calls visit for each element of doc, which must be one array of objects.
// The element is doc[start:end], and values are what Pick would return for it,
// in a slice that the next call overwrites. An error from visit ends the pass and
// is returned as it is.
//
// There is only one pass, so visit may already have seen elements of a document
// that turns out to be invalid. Errors count elements from 1 and bytes from 0.
func (p *Picker) Each(doc []byte, visit func(start, end int, values []Value) error) error {
	r := newReader(doc)
	defer r.release()
	if r.PeekKind() != '[' {
		return r.unexpected("the body", "an array")
	}
	if _, err := r.ReadToken(); err != nil {
		return r.explain(err)
	}
	values := make([]Value, p.paths)
	for n := 1; r.PeekKind() != ']'; n++ {
		if r.PeekKind() != '{' {
			return r.unexpected("element "+strconv.Itoa(n), "an object")
		}
		element, err := p.root.read(r, values)
		if err != nil {
			return r.explain(err)
		}
		if err := visit(r.offset()-len(element), r.offset(), values); err != nil {
			return err
		}
	}
	if _, err := r.ReadToken(); err != nil {
		return r.explain(err)
	}
	return r.finish()
}

// read consumes the next value and sets every path at or beyond s from it alone,
// which is how a repeated name wholly replaces the earlier one.
func (s *step) read(r *reader, values []Value) (v []byte, err error) {
	for _, i := range s.beyond {
		values[i] = nil
	}
	if len(s.next) > 0 && r.PeekKind() == '{' {
		v, err = s.readObject(r, values)
	} else {
		v, err = r.ReadValue()
	}
	for _, i := range s.ending {
		values[i] = v
	}
	return v, err
}

func (s *step) readObject(r *reader, values []Value) ([]byte, error) {
	if _, err := r.ReadToken(); err != nil {
		return nil, err
	}
	start := r.offset() - 1
	for r.PeekKind() != '}' {
		name, err := r.readName()
		if err != nil {
			return nil, err
		}
		if next := s.find(name); next != nil {
			_, err = next.read(r, values)
		} else {
			_, err = r.ReadValue() // faster than SkipValue, which goes token by token
		}
		if err != nil {
			return nil, err
		}
	}
	if _, err := r.ReadToken(); err != nil {
		return nil, err
	}
	end := r.offset()
	return r.doc[start:end:end], nil
}
