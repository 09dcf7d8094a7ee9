package extract

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	clockForm = regexp.MustCompile(`(?i)(?:,? (?:at|um|à|a las|om|[-–·]) |,? |T)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?(?: ?([ap])\.? ?m\.?)?(?: uhr| h)?` +
		`(?: ?(Z|(?:UTC|GMT)? ?[-+−]\d\d?(?::?\d\d)?|[A-Z]{3,5}))?(?: UTC)?$`)
	offsetForm = regexp.MustCompile(`([-+−])(\d\d?):?(\d\d)?$`)
	spaces     = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\n", " ")
	// zones are the abbreviations that have one meaning, with their hours. CST, IST and BST have several.
	zones = map[string]int{
		"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9,
		"EST": -5, "EDT": -4, "MDT": -6, "PST": -8, "PDT": -7, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
	}
)

// cutClock takes a weekday and a time off a date. Clock has clockForm's groups, or is nil.
func cutClock(text string) (day string, clock []string) {
	text = strings.TrimSpace(spaces.Replace(text))
	if strings.Contains(text, ":") {
		if clock = clockForm.FindStringSubmatch(text); clock != nil {
			text = strings.TrimSuffix(text, clock[0])
		}
	}
	return weekday.ReplaceAllString(text, "$1"), clock
}

func (r Reader) zone() *time.Location { return cmp.Or(r.Zone, time.UTC) }

func (r Reader) moment(text string) (string, error) {
	at, err := r.instant(text)
	return at.Format(time.RFC3339Nano), err
}

func (r Reader) instant(text string) (at time.Time, err error) {
	day, err := r.date(text)
	_, clock := cutClock(text)
	if err != nil {
		return at, err
	} else if clock == nil {
		return at, errors.New("has no time. Read it as a date")
	}
	hour, _ := strconv.Atoi(clock[1])
	if half := strings.ToLower(clock[5]); half != "" && (hour < 1 || hour > 12) {
		hour = 99
	} else if half != "" {
		hour = hour%12 + map[string]int{"p": 12}[half]
	}
	wall, err := time.Parse(time.DateTime, fmt.Sprintf("%s %02d:%s:%s.%s", day, hour, clock[2], cmp.Or(clock[3], "00"), cmp.Or(clock[4], "0")))
	if err != nil {
		return at, errors.New("is not a time of day")
	}
	in := func(offset int) time.Time {
		return wall.Add(-time.Duration(offset) * time.Second).In(time.FixedZone("", offset))
	}
	name := strings.ToUpper(clock[6])
	if m := offsetForm.FindStringSubmatch(name); m != nil {
		hours, _ := strconv.Atoi(m[2])
		minutes, _ := strconv.Atoi(m[3])
		if hours > 14 || minutes > 59 {
			return at, errors.New("is not a time of day")
		}
		return in(map[bool]int{true: 60, false: -60}[m[1] == "+"] * (60*hours + minutes)), nil
	}
	// Around a change of the clocks, a time in the flow's zone can come twice or not at all.
	var readings []time.Time
	for _, shift := range []time.Duration{-36 * time.Hour, 36 * time.Hour} {
		_, offset := wall.Add(shift).In(r.zone()).Zone()
		then, actual := in(offset).In(r.zone()).Zone()
		if actual == offset && (name == "" || name == then) && (len(readings) == 0 || !readings[0].Equal(in(offset))) {
			readings = append(readings, in(offset))
		}
	}
	switch hours, known := zones[name]; {
	case len(readings) == 1:
		return readings[0], nil
	case known:
		return in(3600 * hours), nil
	case name != "":
		return at, fmt.Errorf("is in %s, which is not the flow's zone or one that has a single meaning. Set `timezone:` in the flow", name)
	case len(readings) == 0:
		return at, fmt.Errorf("does not exist in %s, where the clocks went forward", r.zone())
	}
	return at, fmt.Errorf("came twice in %s, where the clocks went back", r.zone())
}

// epoch reads a number of seconds or milliseconds since 1970, which differ in size for any time from 1974 to 5000.
func (r Reader) epoch(number string) (time.Time, error) {
	n, err := strconv.ParseInt(number, 10, 64)
	switch {
	case err != nil || n < 1e8 || n > 1e14:
		return time.Time{}, errors.New("is not a time")
	case n < 1e11:
		return time.Unix(n, 0).In(r.zone()), nil
	}
	return time.UnixMilli(n).In(r.zone()), nil
}
