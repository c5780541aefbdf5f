package trail

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"cairn/internal/store/postgres"
)

// A Survey says what is in the database at a Location.
type Survey struct {
	// Name is the SQLite file's absolute path, or says which PostgreSQL database it is.
	Name string
	// HasTables is true once the database has been migrated.
	HasTables bool
	// Started is false if the tables are absent, or have no signed head yet.
	Started bool
}

// Survey looks at the database that the read side uses. It creates and changes nothing.
func (l Location) Survey(ctx context.Context) (Survey, error) {
	survey, err := l.findTables(ctx)
	if err != nil || !survey.HasTables {
		return survey, err
	}
	survey.Started = !l.hasEmptyHead(ctx)
	return survey, nil
}

func (l Location) findTables(ctx context.Context) (Survey, error) {
	if url := l.readURL(); url != "" {
		name, err := postgres.Describe(url)
		if err != nil {
			return Survey{}, err
		}
		hasTables, err := postgres.HasTables(ctx, url)
		return Survey{Name: name, HasTables: hasTables}, err
	}
	path, err := filepath.Abs(l.SQLitePath())
	if err != nil {
		return Survey{}, err
	}
	file, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Survey{Name: path}, nil
	}
	if err != nil {
		return Survey{}, err
	}
	return Survey{Name: path, HasTables: file.Size() > 0}, nil
}

// hasEmptyHead is false for tables that cannot be read, such as older or damaged ones.
// They may hold a trail, and whoever opens it next will say what is wrong.
func (l Location) hasEmptyHead(ctx context.Context) bool {
	reader, err := l.OpenCheckedReader(ctx)
	if err != nil {
		return false
	}
	defer reader.Close()
	head, err := reader.Head(ctx)
	return err == nil && head.Empty()
}
