package index

import "strings"

// How far a row reaches beyond its own paths.
const (
	ownPaths   = 0
	anyPath    = 1
	unreadable = 2 // it passes every filter, so that it is always reported
)

func (x index) search(filter Filter) ([]Hit, error) {
	const wanted = `SELECT id, stamp, summary FROM runs WHERE (reach = ?1 OR time >= ?2 AND ?3 IN ('', provider))`
	args := []any{unreadable, filter.Since, filter.Provider}
	if len(filter.Needles) == 0 {
		return x.hits(wanted, args...)
	}
	always := unreadable // the least reach that needs no path to match
	if filter.AnyPath {
		always = anyPath
	}
	args = append(args, always)
	for _, needle := range filter.Needles {
		args = append(args, needle)
	}
	return x.hits(wanted+` AND reach > 0 AND reach >= ?4 UNION ALL `+wanted+` AND reach < ?4 AND n IN (
		SELECT run FROM touches WHERE path IN (
			SELECT n FROM paths WHERE 0`+strings.Repeat(` OR instr(path, ?)`, len(filter.Needles))+`))`, args...)
}

func (x index) hits(query string, args ...any) ([]Hit, error) {
	rows, err := x.db.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var hits []Hit
	for rows.Next() {
		var hit Hit
		if err := rows.Scan(&hit.ID, &hit.stamp, &hit.Summary); err != nil {
			return nil, err
		}
		hits = append(hits, hit)
	}
	return hits, rows.Err()
}
