package store

import (
	"context"
	"reflect"
	"slices"

	"github.com/jackc/pgx/v5"
)

// answer has the rows of a query that is read ahead, once they have come.
type answer struct {
	args []any
	rows any
}

// ReadAhead sends the queries that ask makes in one round trip. Ask is given no results, and must change nothing.
// The same queries then get those answers until the transaction makes any other, so no answer outlasts a change or a later lock.
// A query of ask's that takes a lock must be its first, since it does not spoil the answers before it.
//
// It only saves time: the code that needs an answer asks as it would have. Outside of a transaction it does nothing.
func (s *Store) ReadAhead(ctx context.Context, ask func(*Store)) error {
	if s.pipe == nil {
		return nil
	}
	ask(&Store{plan: s.pipe, versions: s.versions})
	return s.pipe.flush(ctx)
}

// HasReadAhead reports whether there are answers that nothing has spoiled.
func (s *Store) HasReadAhead() bool { return s.pipe != nil && s.pipe.answers != nil }

func plan[T any](p *pipe, scan pgx.RowToFunc[T], sql string, args []any) {
	if p.find(sql, args) != nil {
		return
	} else if p.answers == nil {
		p.answers = map[string][]*answer{}
	}
	a := &answer{args: args}
	p.answers[sql] = append(p.answers[sql], a)
	p.held.Queue(sql, args...).Query(func(rows pgx.Rows) (err error) {
		a.rows, err = pgx.CollectRows(rows, scan)
		return err
	})
}

func (p *pipe) find(sql string, args []any) *answer {
	for _, a := range p.answers[sql] {
		if slices.EqualFunc(a.args, args, reflect.DeepEqual) {
			return a
		}
	}
	return nil
}

// known returns the rows that ReadAhead got for a query, or nil.
func (p *pipe) known(sql string, args []any) any {
	if p == nil || p.failure != nil {
		return nil
	} else if a := p.find(sql, args); a != nil {
		return a.rows
	}
	return nil
}
