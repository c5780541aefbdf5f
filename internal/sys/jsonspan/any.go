package jsonspan

import "slices"

// Any reports whether doc is JSON with a value at path that passes test. It reads
// doc once, however deep its arrays go.
//
// Unlike a Picker it searches. An array stands for each of its elements, at the
// end of the path or along it. A name with dots, as Kubernetes' annotations have,
// covers as many steps of the path as it spells.
func Any(doc []byte, path []string, test func(Value) bool) bool {
	r := newReader(doc)
	defer r.release()
	found, err := r.search(path, test)
	return found && err == nil && r.finish() == nil
}

// search consumes the next value whole even after a match, because a later
// duplicate name can take the match back.
func (r *reader) search(path []string, test func(Value) bool) (bool, error) {
	switch kind := r.PeekKind(); {
	case kind == '[':
		return r.searchArray(path, test)
	case kind == '{' && len(path) > 0:
		return r.searchObject(path, test)
	}
	v, err := r.ReadValue()
	return err == nil && len(path) == 0 && test(Value(v)), err
}

func (r *reader) searchArray(path []string, test func(Value) bool) (bool, error) {
	if _, err := r.ReadToken(); err != nil {
		return false, err
	}
	found := false
	for r.PeekKind() != ']' {
		here, err := r.search(path, test)
		if err != nil {
			return false, err
		}
		found = found || here
	}
	_, err := r.ReadToken()
	return found, err
}

func (r *reader) searchObject(path []string, test func(Value) bool) (bool, error) {
	if _, err := r.ReadToken(); err != nil {
		return false, err
	}
	// Two names that cover the same number of steps are the same name, so that
	// number identifies each member whose latest value matched.
	matched := make([]int, 0, 4)
	for r.PeekKind() != '}' {
		name, err := r.readName()
		if err != nil {
			return false, err
		}
		steps := stepsCovered(name, path)
		if steps == 0 {
			if _, err := r.ReadValue(); err != nil {
				return false, err
			}
			continue
		}
		here, err := r.search(path[steps:], test)
		if err != nil {
			return false, err
		}
		matched = slices.DeleteFunc(matched, func(n int) bool { return n == steps })
		if here {
			matched = append(matched, steps)
		}
	}
	_, err := r.ReadToken()
	return len(matched) > 0, err
}

// stepsCovered returns n if name is the first n steps joined by dots, else 0.
func stepsCovered(name []byte, path []string) int {
	for i, part := range path {
		switch {
		case len(name) < len(part) || string(name[:len(part)]) != part:
			return 0
		case len(name) == len(part):
			return i + 1
		case name[len(part)] != '.':
			return 0
		}
		name = name[len(part)+1:]
	}
	return 0
}
