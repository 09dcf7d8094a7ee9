package flow

import (
	"encoding/json"
	"time"
)

// Result is the data of one run, with all that a reader must know about it.
type Result struct {
	Flow    string `json:"flow"`
	Run     string `json:"run"`
	Version string `json:"version"`
	Params  Params `json:"params"`
	// ReadAt is when the run finished.
	ReadAt time.Time `json:"read_at"`
	// Cut names the lists that had more rows than the flow's own limit.
	Cut []string `json:"cut" nullable:"false"`
	// Violations flag the data. Unless it was withheld or comes from a learn or dry run, they all only warn.
	Violations []Violation     `json:"violations" nullable:"false"`
	Data       json.RawMessage `json:"data"`
}

// Series is a flow's results for one set of parameters, and how the latest of them stands.
type Series struct {
	ID     string `json:"id"`
	Params Params `json:"params"`
	// Schedules are those that run with these parameters.
	Schedules []string `json:"schedules" nullable:"false"`
	// Run is the id of the latest run whose data was delivered, and ReadAt is when that finished.
	Run        string    `json:"run"`
	ReadAt     time.Time `json:"read_at"`
	AgeSeconds int64     `json:"age_seconds"`
	// Stale is why newer data is not coming: quarantined, failed, late, unapproved or archived. It is null if all is well.
	Stale *string `json:"stale"`
	// Flagged is true if a check that only warns, or an audit, has found fault with that data.
	Flagged bool `json:"flagged"`
	// LastError is that of the latest replay with these parameters, LastRun, if that failed.
	LastRun   string `json:"last_run"`
	LastError *Error `json:"last_error"`
}

// Latest is the latest good data of a series.
type Latest struct {
	Result
	Series     string `json:"series"`
	AgeSeconds int64  `json:"age_seconds"`
	// Stale and LastError are those of the Series.
	Stale     *string `json:"stale"`
	LastError *Error  `json:"last_error"`
}

// Selection names a series by one of its members. With none, it is that of the parameters' defaults.
type Selection struct {
	Series   string
	Schedule string
	Params   Params
}

// Freshness is what a reader asks of the latest data. Data that falls short is refused with CodeStale.
type Freshness struct {
	// MaxAge, unless 0, is the greatest age.
	MaxAge time.Duration
	// Strict refuses data that is stale, flagged or cut.
	Strict bool
}

// Export says which file is made of a run's data.
type Export struct {
	// Format is json, csv or xlsx.
	Format string
	// Table is the path of a list, or rote.values. A CSV file holds one table, so it needs this if the data has several.
	Table string
}

// Point is one result in the history of a series.
type Point struct {
	Run    string    `json:"run"`
	ReadAt time.Time `json:"read_at"`
	// Fields has, by path, each value that is in no list, and each list's number of rows.
	Fields  map[string]json.RawMessage `json:"fields"`
	Cut     []string                   `json:"cut" nullable:"false"`
	Flagged bool                       `json:"flagged"`
}
