// Package cronspec says when a schedule is next due.
package cronspec

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // zones must not depend on what the host has installed

	"github.com/robfig/cron/v3"
)

// Spec is a cron expression in a time zone.
type Spec struct {
	schedule cron.Schedule
	zone     *time.Location
}

// Zone loads an IANA time zone; empty means UTC.
func Zone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		return nil, fmt.Errorf("%q is not a time zone", name)
	}
	return zone, nil
}

// Parse reads five cron fields, a descriptor such as @daily, or @every DURATION.
func Parse(expr string, zone *time.Location) (Spec, error) {
	fields := strings.Fields(strings.ToLower(expr))
	switch {
	case strings.Contains(expr, "="): // the library panics on a bare CRON_TZ=
		return Spec{}, errors.New("a time zone belongs under timezone")
	case len(fields) == 2 && fields[0] == "@every":
		if d, err := time.ParseDuration(fields[1]); err != nil || d < time.Second || d%time.Second != 0 {
			return Spec{}, errors.New("@every takes whole seconds or more, such as 30s, 15m or 2h")
		}
	case len(fields) == 5:
		fields[4] = sundayAsZero(fields[4])
	}
	schedule, err := cron.ParseStandard(strings.Join(fields, " "))
	if err != nil {
		return Spec{}, err
	}
	spec := Spec{schedule, zone}
	if spec.Next(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return Spec{}, errors.New("that date never comes")
	}
	return spec, nil
}

var toSeven = regexp.MustCompile(`^([0-6])-7$`)

// sundayAsZero rewrites weekday 7, which most crons accept and the library does not.
func sundayAsZero(field string) string {
	parts := strings.Split(field, ",")
	for i, part := range parts {
		if part == "7" {
			part = "0"
		}
		parts[i] = toSeven.ReplaceAllString(part, "$1-6,0")
	}
	return strings.Join(parts, ",")
}

// Next returns the first due time after t, or the zero time if there is none.
//
// A schedule with fixed hours follows the wall clock: a time that the spring
// change skips is due once just after the gap, and one that the autumn change
// repeats is due once. The library alone would drop the first and double the second.
func (s Spec) Next(t time.Time) time.Time {
	const everyHour = 1<<24 - 1
	fixed, ok := s.schedule.(*cron.SpecSchedule)
	if !ok || fixed.Hour&everyHour == everyHour {
		return s.schedule.Next(t.In(s.zone))
	}
	for wall := wallClock(t.In(s.zone), time.UTC); ; {
		if wall = fixed.Next(wall); wall.IsZero() {
			return wall
		}
		next := wallClock(wall, s.zone)
		if behind := wall.Sub(wallClock(next, time.UTC)); behind > 0 {
			next = next.Add(behind) // in a gap, time.Date may land on either side
		}
		if next.After(t) {
			return next
		}
	}
}

// wallClock returns the moment at which zone's clocks show what t's do.
func wallClock(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}
