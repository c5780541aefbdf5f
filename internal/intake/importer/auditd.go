package importer

import (
	"fmt"
	"slices"

	"cairn/internal/source/auditd"
	"cairn/internal/source/corvo"
)

// Auditd adds the events in audit logs, as sent by host unless they name a node.
// It reads the files as one log, oldest first, since auditd rotates in the middle
// of an event. unparsed hears of each line that is no record, as "file:line".
func (im *Import) Auditd(host string, paths []string, unparsed func(where string)) error {
	var logs []*auditLog
	defer func() {
		for _, log := range logs {
			log.close()
		}
	}()
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		logs = append(logs, &auditLog{path: path})
		if err := logs[len(logs)-1].peek(im); err != nil {
			return err
		}
	}
	slices.SortStableFunc(logs, func(a, b *auditLog) int { return auditd.Compare(a.first.line, b.first.line) })

	a := &auditImport{Import: im, encoder: auditd.Encoder{Host: host}, unparsed: unparsed}
	for i, log := range logs {
		if err := a.read(log, logs[i+1:]); err != nil {
			return err
		}
	}
	a.assembler.Flush(a.emit)
	return a.err
}

type auditImport struct {
	*Import
	assembler auditd.Assembler
	encoder   auditd.Encoder
	unparsed  func(where string)

	path    string
	number  int
	element []byte
	err     error
}

func (a *auditImport) read(log *auditLog, later []*auditLog) error {
	a.assembler.NewFile()
	emit := a.emit
	return log.each(a.Import, func(number int, line []byte) error {
		if log.repeats(number) {
			a.assembler.Pass(line)
			return a.ctx.Err()
		}
		for _, other := range later {
			other.compare(a.Import, line)
		}
		a.path, a.number = log.path, number
		a.assembler.Add(line, emit)
		return a.err
	})
}

func (a *auditImport) emit(g *auditd.Group) {
	if a.err != nil {
		return
	}
	if g.Unparsed() {
		a.unparsed(fmt.Sprintf("%s:%d", a.path, a.number))
	}
	a.element = a.encoder.Append(a.element[:0], g)
	e, err := corvo.ReadElement(a.element)
	a.err = err
	if err == nil {
		a.err = a.Add(a.path, a.element, e)
	}
}
