package jsonspan

import (
	"bytes"
	"slices"
)

// A Part says what a Record is of an object that was too long to hold.
type Part int

// The parts.
const (
	// Whole is a record that is no such part.
	Whole Part = iota
	// Element is an element of the object's array.
	Element
	// Shell is the object with that array emptied. It comes after the elements.
	Shell
)

// Enter makes a stream give an object that is over its limit in parts, if find names an
// array in it. find gets as much of the object as the stream holds, closed so as to be
// JSON, and returns the offset of the array.
func (s *Scanner) Enter(find func(object []byte) (start int, ok bool)) { s.find = find }

// An entered is the object whose array is being scanned.
type entered struct {
	// head is what came before the array, and inArray is the scanner's state at its start.
	head    []byte
	inArray bool
	// left says that the array has ended, so that the next record is the shell.
	left bool
}

// enter moves to the array of the object that starts at buf[start], and reports whether it has one.
func (s *Scanner) enter(start int) bool {
	if s.find == nil || s.entered != nil || peek(s.buf, start) != '{' {
		return false
	}
	offset, ok := s.find(closed(s.buf[start:]))
	if !ok {
		return false
	}
	s.entered = &entered{head: slices.Clone(s.buf[:start+offset]), inArray: s.inArray}
	s.advance(start + offset)
	s.inArray = false
	return true
}

// leave puts the object's head back before what follows its array, to be scanned as one record.
func (s *Scanner) leave() {
	head := s.entered.head
	s.buf = slices.Concat(head, []byte("[]"), s.buf)
	s.offset -= len(head) + len("[]")
	s.line -= bytes.Count(head, lineFeed)
	s.inArray, s.entered.left = s.entered.inArray, true
}

// part names the record that was just taken, and leaves the array after its last element.
func (s *Scanner) part() Part {
	switch {
	case s.entered == nil:
		return Whole
	case s.entered.left:
		s.entered = nil
		return Shell
	case !s.inArray:
		s.leave()
	}
	return Element
}

// closed returns the start of an object as JSON. It keeps whole members, and whole elements of
// the outermost array that is cut short.
func closed(start []byte) []byte {
	r := newReader(start)
	defer r.release()
	var closers, keptClosers []byte
	kept := 0
	for {
		var err error
		inArray := len(closers) > 0 && closers[0] == ']'
		switch kind := r.PeekKind(); {
		case kind == '{' && !inArray:
			_, err = r.ReadToken()
			closers = slices.Insert(closers, 0, '}')
		case kind == '[' && !inArray:
			_, err = r.ReadToken()
			closers = slices.Insert(closers, 0, ']')
		case (kind == '}' || kind == ']') && len(closers) > 0:
			_, err = r.ReadToken()
			closers = closers[1:]
		default:
			_, err = r.ReadValue()
		}
		if err != nil {
			return slices.Concat(start[:kept], keptClosers)
		}
		// In an object, names and values alternate, and it cannot end after a name.
		container, items := r.StackIndex(r.StackDepth())
		if container != '{' || items%2 == 0 {
			kept, keptClosers = r.offset(), append(keptClosers[:0], closers...)
		}
		if len(closers) == 0 {
			return start[:kept]
		}
	}
}
