// Package sigma loads Sigma rules, filters and correlations, and compiles them to Cairn's rules.
//
// A file becomes nodes (yaml.go). A rule's log source says which events it is about, and how to read
// each field (logsource.go). Its searches and its condition become a query tree (detection.go,
// condition.go, modifiers.go). Filters narrow that tree, and correlations make steps of several.
//
// Within the package, an error is the reason why one rule is not usable, and the others still load.
// Only a limitError (limits.go), or a file that cannot be read, stops the load.
package sigma

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/query"
)

// Loaded is what became of one rule, filter or correlation.
type Loaded struct {
	// ID is the rule's id. A rule without one is known by its name, or else by its title.
	File, ID, Title, Author string
	Severity                event.Severity
	// FileSum is the SHA-256 of the text that was read from File.
	FileSum [sha256.Size]byte
	// Rule is nil if the rule is not usable, only feeds a correlation, or is a filter.
	Rule *config.Rule
	// Reason says why the rule is not usable, and is empty if it is.
	Reason string
}

// A FileError is about a file that is malformed or too large.
type FileError struct {
	File  string
	Cause error
}

func (e *FileError) Error() string { return e.File + ": " + e.Cause.Error() }

// Load reads the rules of a configuration, whose sources the vocabulary has. It leaves out those
// that a table disables, or that are below its level.
func Load(tables []config.Sigma, vocabulary query.Vocabulary) ([]Loaded, error) {
	l := newLoader(func(kinds []string) (sources []string) {
		for source, kind := range vocabulary.Kinds {
			if slices.Contains(kinds, kind) {
				sources = append(sources, source)
			}
		}
		return sources
	})
	return l.load(tables)
}

// Check reads rules as if there were a source of every kind. A file that would stop Load is given as a
// rule that is not usable, so that one run shows every fault.
func Check(paths []string) ([]Loaded, error) {
	l := newLoader(func(kinds []string) []string { return kinds })
	l.goesOn = true
	var tables []config.Sigma
	for _, path := range paths {
		tables = append(tables, config.Sigma{Path: path})
	}
	return l.load(tables)
}

// An entry is one document on its way to being Loaded.
type entry struct {
	Loaded
	document *node
	// fileSize is shared by the entries of a file.
	fileSize *size
	// disabled entries are left out. So are those below their table's level, but those can feed a correlation.
	disabled, belowLevel bool
	// filters are those that apply to a detection, and detection is set once it has compiled.
	filters   []*entry
	detection *detection
}

func (e *entry) is(sort string) bool {
	return e.Reason == "" && !e.disabled && e.document.get(sort) != nil
}

type loader struct {
	sourcesOf func(kinds []string) []string
	// goesOn turns a FileError into a reason.
	goesOn  bool
	entries []*entry
	byFile  map[string][]*entry
	// byName has each entry under its id and its name.
	byName map[string]*entry
	scopes map[*logSource]*scope
}

func newLoader(sourcesOf func(kinds []string) []string) *loader {
	return &loader{sourcesOf: sourcesOf, byFile: map[string][]*entry{}, byName: map[string]*entry{}, scopes: map[*logSource]*scope{}}
}

func (l *loader) load(tables []config.Sigma) (loaded []Loaded, err error) {
	for _, table := range tables {
		if err := l.readTable(table); err != nil {
			return nil, err
		}
	}
	// Each stage needs the one before it to be complete.
	stages := []struct {
		sort    string
		compile func(*entry) error
	}{{"filter", l.attachFilter}, {"detection", l.compileDetection}, {"correlation", l.compileCorrelation}}
	for _, stage := range stages {
		for _, e := range l.entries {
			if !e.is(stage.sort) {
				continue
			}
			if err := l.note(e, stage.compile(e)); err != nil {
				return nil, err
			}
		}
	}
	l.silenceFeeders()
	for _, e := range l.entries {
		if !e.disabled && !e.belowLevel {
			loaded = append(loaded, e.Loaded)
		}
	}
	return loaded, nil
}

// note makes an error the entry's reason, unless it must stop the load.
func (l *loader) note(e *entry, err error) error {
	if _, isLimit := errors.AsType[limitError](err); isLimit && !l.goesOn {
		return &FileError{e.File, err}
	}
	if err != nil {
		e.Reason = err.Error()
	}
	return nil
}

func (l *loader) readTable(table config.Sigma) error {
	paths, err := finder{seen: map[string]bool{}}.find(table.Path)
	if err != nil {
		return fmt.Errorf("the Sigma rules cannot be read: %w", err)
	}
	var entries []*entry
	for _, path := range paths {
		more, err := l.entriesIn(path, path == table.Path)
		if err != nil {
			return err
		}
		entries = append(entries, more...)
	}
	for _, id := range table.Disable {
		e := l.named(id)
		if !slices.Contains(entries, e) {
			return fmt.Errorf("%s: no Sigma rule there has the id %s; correct it, or take it out of disable", table.Path, quoted(id))
		}
		e.disabled = true
	}
	for _, e := range entries {
		// A filter has no level, and a rule that one table wants stays whatever another says.
		wanted := table.MinLevel == "" || e.Severity.AtLeast(table.MinLevel) || e.document.get("filter") != nil
		e.belowLevel = e.belowLevel && !wanted
	}
	return nil
}

// entriesIn reads a file, unless another table has. A file that was named must hold nothing but rules.
func (l *loader) entriesIn(path string, named bool) (entries []*entry, err error) {
	absolute, err := resolve(path)
	if known, isKnown := l.byFile[absolute]; isKnown || err != nil {
		return known, err
	}
	documents, sum, err := readFile(path)
	if err == nil && named && len(documents) == 0 {
		err = &FileError{path, errors.New("it holds no Sigma rule")}
	}
	if fault, isFault := errors.AsType[*FileError](err); isFault && l.goesOn {
		entries = append(entries, &entry{Loaded: Loaded{File: path, Reason: fault.Cause.Error()}})
	} else if err != nil {
		return nil, err
	}
	fileSize := new(size)
	for _, document := range documents {
		if named || !isOtherYAML(document) {
			e := l.newEntry(path, document, fileSize)
			e.FileSum = sum
			entries = append(entries, e)
		}
	}
	l.byFile[absolute], l.entries = entries, append(l.entries, entries...)
	return entries, nil
}

func (l *loader) named(name string) *entry { return l.byName[strings.ToLower(name)] }

func (l *loader) newEntry(path string, document *node, fileSize *size) *entry {
	e := &entry{document: document, fileSize: fileSize, belowLevel: true, Loaded: Loaded{
		File: path, Title: document.textOf("title"), Author: document.textOf("author"), Severity: event.Medium,
	}}
	name := document.textOf("name")
	e.ID = ruleName(cmp.Or(document.textOf("id"), name, strings.ToLower(e.Title), filepath.Base(path)))
	fault := e.readHeader()
	for _, key := range []string{e.ID, name} {
		switch other := l.named(key); {
		case key == "" || other == e:
		case other == nil || other.Reason != "":
			l.byName[strings.ToLower(key)] = e
		case fault == nil:
			fault = fmt.Errorf("a rule in %s is also known as %s; give each its own id and name", other.File, quoted(key))
		}
	}
	if fault != nil {
		e.Reason = fault.Error()
	}
	return e
}

// ruleName makes text fit to be part of a finding's sender, where # starts a group.
func ruleName(text string) string {
	const longest = 200
	return event.Shorten(event.Clean(strings.NewReplacer(" ", "-", "#", "-").Replace(text)), longest)
}

func (e *entry) readHeader() error {
	document := e.document
	if level := strings.ToLower(document.textOf("level")); level != "" {
		severity, known := event.ParseSeverity(strings.Replace(level, "informational", string(event.Info), 1))
		if !known {
			return fmt.Errorf("its level is %s; write informational, low, medium, high or critical", quoted(level))
		}
		e.Severity = severity
	}
	sorts := slices.DeleteFunc([]string{"detection", "correlation", "filter"}, func(sort string) bool { return document.get(sort) == nil })
	switch status := strings.ToLower(document.textOf("status")); {
	case document.get("action") != nil:
		return errors.New("it has an action, as in Sigma 1's collections; write each rule out in full")
	case len(sorts) == 0:
		return errors.New("it has no detection, correlation or filter, so it is no Sigma rule")
	case len(sorts) > 1:
		return fmt.Errorf("it has both a %s and a %s; put a line of --- between two rules", sorts[0], sorts[1])
	case status == "deprecated" || status == "unsupported":
		return fmt.Errorf("its status is %s", status)
	}
	return nil
}

func (e *entry) newRule(steps []config.Step) *config.Rule {
	return &config.Rule{Name: e.ID, Description: e.Title, Severity: e.Severity, Author: e.Author, File: e.File, Steps: steps}
}

// quoted fits a piece of a file into a message.
func quoted(text string) string {
	const longest = 80
	return strconv.Quote(event.Shorten(text, longest))
}
