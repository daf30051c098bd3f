// Package index is a SQLite cache of the records, which narrows a query to the
// runs worth looking at.
//
//	hits, err := index.Find(path, source, index.Filter{Needles: []string{"greet.py"}})
//
// The records stay the truth. The index follows their folder, is rebuilt when
// it is missing or damaged, and checks each hit against its record's size and time.
package index

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/b3ubot/b3ubot/internal/safefile"
)

const version = 1

// A touch outlives its run, and is harmless because run numbers are never used again.
// The rows that any search for a path finds are kept whole in runs_by_reach, side by side.
const schema = `
CREATE TABLE IF NOT EXISTS folder (stamp TEXT NOT NULL, settled INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS runs (
	n INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, stamp TEXT NOT NULL,
	time INTEGER NOT NULL, provider TEXT NOT NULL, reach INTEGER NOT NULL, summary BLOB);
CREATE INDEX IF NOT EXISTS runs_by_reach ON runs (reach, time, provider, id, stamp, summary) WHERE reach > 0;
CREATE TABLE IF NOT EXISTS paths (n INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE);
CREATE TABLE IF NOT EXISTS touches (path INTEGER, run INTEGER, PRIMARY KEY (path, run)) WITHOUT ROWID;
PRAGMA user_version = 1;`

var errNewer = errors.New("the index was written by a newer b3ubot")

// Source is the folder of records.
type Source struct {
	Dir  string
	List func() ([]string, error) // the ids
	Path func(id string) string
	Load func(id string) Row // the zero Row for a record that can't be read
}

// Row is what the index keeps of a record.
type Row struct {
	Time     int64
	Provider string
	Paths    []string
	AnyPath  bool // it may match a path that Paths doesn't list
	Summary  []byte
}

// Filter narrows a search. Its zero value finds everything.
type Filter struct {
	Provider string
	Since    int64
	Needles  []string // if any, one of a row's paths holds one of them
	AnyPath  bool     // with Needles: also the rows that may match any path
}

// Hit is a row that passed the filter, or a record that couldn't be read,
// whose Summary is nil.
type Hit struct {
	ID      string
	Summary []byte
	stamp   string
}

// Find brings the index up to date and searches it. After an error, the caller
// should read the records itself.
func Find(path string, source Source, filter Filter) ([]Hit, error) {
	hits, err := find(path, source, filter)
	if !damaged(err) {
		return hits, err
	}
	if err := Drop(path); err != nil {
		return nil, err
	}
	return find(path, source, filter)
}

// Drop removes the index, so that the next search rebuilds it.
func Drop(path string) error {
	_ = os.Remove(path + "-journal")
	return os.Remove(path)
}

func damaged(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return false
	}
	switch failure.Code() & 0xff {
	case codes.SQLITE_CORRUPT, codes.SQLITE_NOTADB, codes.SQLITE_ERROR, codes.SQLITE_CONSTRAINT:
		return true
	}
	return false
}

type index struct {
	db     *sql.DB
	source Source
}

func find(path string, source Source, filter Filter) ([]Hit, error) {
	db, err := open(path)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	x := index{db, source}
	if err := x.migrate(); err != nil {
		return nil, err
	}
	if err := x.follow(); err != nil {
		return nil, err
	}
	hits, err := x.search(filter)
	if err != nil {
		return nil, err
	}
	stale := x.stale(hits)
	if len(stale) == 0 {
		return hits, nil
	}
	if err := x.update(stale, nil); err != nil {
		return nil, err
	}
	return x.search(filter)
}

func open(path string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); err != nil {
		if err := createPrivate(path); err != nil {
			return nil, err
		}
	}
	name := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_txlock=immediate&_pragma=busy_timeout(2000)",
	}
	return sql.Open("sqlite", name.String())
}

// createPrivate comes before SQLite, which would let everyone read the file.
func createPrivate(path string) error {
	if err := safefile.MkdirAll(filepath.Dir(path)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

func (x index) migrate() error {
	var found int
	switch err := x.db.QueryRow(`PRAGMA user_version`).Scan(&found); {
	case err != nil || found == version:
		return err
	case found > version:
		return fmt.Errorf("%w (version %d)", errNewer, found)
	}
	return x.transact(func(tx *sql.Tx) error {
		_, err := tx.Exec(schema)
		return err
	})
}

func (x index) transact(work func(*sql.Tx) error) error {
	tx, err := x.db.Begin()
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}
