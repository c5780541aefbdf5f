package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"cairn/internal/source"
	"cairn/internal/source/codeherder"
)

// CodeHerder adds a subscription's bodies, each in a file <deliveryId>.json, and
// its final digest from workspace-deletions replies. A path is a file or a folder.
func (im *Import) CodeHerder(paths []string) error {
	h := &herdImport{Import: im}
	for _, path := range paths {
		var err error
		if info, failed := os.Stat(path); path != stdin && failed == nil && info.IsDir() {
			err = h.folder(path)
		} else {
			err = h.addFile(path, false)
		}
		if err != nil {
			return err
		}
	}
	return h.addFinals()
}

type herdImport struct {
	*Import
	// replies wait for the bodies, which say whose final digest to look for.
	replies []herdReply
}

type herdReply struct {
	path   string
	finals []codeherder.Final
}

var bodyName = regexp.MustCompile(`(?is)^(.+)\.json(\.gz)?$`)

// folder goes by name, which for CodeHerder's ids is by time.
func (h *herdImport) folder(root string) error {
	found := false
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path, hidden := filepath.Join(root, name), name != "." && strings.HasPrefix(filepath.Base(name), ".")
		switch {
		case err != nil:
			h.Skip(path, err)
		case entry.IsDir() && hidden:
			return fs.SkipDir
		case !entry.IsDir() && !hidden && bodyName.MatchString(entry.Name()):
			found = true
			return h.addFile(path, true)
		}
		return nil
	})
	if err == nil && !found {
		return fmt.Errorf("%s holds no file named <deliveryId>.json", root)
	}
	return err
}

// addFile takes a file as a body or as a reply. A body is never tidied, because
// its digest covers every byte.
func (h *herdImport) addFile(path string, inFolder bool) error {
	content, err := h.whole(path)
	if err != nil {
		h.Skip(path, err)
		return h.ctx.Err()
	}
	var id string
	if name := bodyName.FindStringSubmatch(filepath.Base(path)); name != nil {
		id = name[1]
	}
	envelope := codeherder.IsEnvelope(content)
	if !envelope || !codeherder.IsUUID(id) {
		finals, isReply, err := readReply(content)
		switch {
		case isReply && err == nil:
			h.replies = append(h.replies, herdReply{path, finals})
			return nil
		case codeherder.IsUUID(id):
		case isReply:
			h.Skip(path, err)
			return nil
		case id == "", !envelope && !inFolder:
			h.Skip(path, errors.New("it is neither a body in a file named <deliveryId>.json nor a workspace-deletions reply with finalDigests"))
			return nil
		}
	}
	e, err := codeherder.ReadBody(h.Source, id, content)
	if err != nil {
		h.Skip(path, err)
		return nil
	}
	return h.Add(filepath.Dir(path), content, e)
}

func (h *herdImport) whole(path string) ([]byte, error) {
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, h.MaxRecord+1))
	if int64(len(content)) > h.MaxRecord {
		return nil, h.tooLong()
	}
	return content, err
}

// readReply reads content as text. isReply is also true of a reply that is broken.
func readReply(content []byte) (finals []codeherder.Final, isReply bool, err error) {
	text, err := io.ReadAll(asText(bytes.NewReader(content)))
	if err != nil || !bytes.Contains(text, []byte(codeherder.FinalsKey)) {
		return nil, false, err
	}
	finals, records, err := codeherder.Finals(text)
	return finals, records > 0 || err != nil, err
}

// addFinals keeps this subscription's final digest. A reply covers the whole
// instance, and the rest of it is other workspaces' business.
func (h *herdImport) addFinals() error {
	var paths []string
	found := false
	for _, reply := range h.replies {
		var ours []codeherder.Final
		err := h.inspect(h.Source, func(s source.State) {
			ours = nil
			for _, final := range reply.finals {
				if final.Ends(s) {
					ours = append(ours, final)
				}
			}
		})
		if err != nil {
			return err
		}
		for _, final := range ours {
			e, record := final.Event(h.Source)
			if err := h.Add(reply.path, record, e); err != nil {
				return err
			}
		}
		paths, found = append(paths, reply.path), found || len(ours) > 0
	}
	if len(paths) > 0 && !found {
		h.Skip(strings.Join(paths, ", "), errors.New("no final digest there is of this subscription; "+
			"load its bodies first or with the reply, and check that the reply goes back as far as the deletion"))
	}
	return nil
}
