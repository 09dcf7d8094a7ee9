package match

import (
	"strings"
	"testing"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/internal/recipe"
)

// Learning saw "Berth: Quay seven" between "Aurora" and "Bergen". Each datum is given as "label = text" or "label = text = mark".
func TestRecognise(t *testing.T) {
	seen := &recipe.Seen{Own: Digest("Quay seven"), Beside: []string{Digest("Aurora"), Digest("Bergen")}}
	for _, c := range []struct {
		fresh, rest, want string
		confidence        Confidence
	}{
		{"Mooring = Pier two = qa-berth", "", "Mooring", Sure},
		{"Mooring = Pier two = mooring", "", "", 0},
		{"Berth value = 12 = berth-value", "", "", 0},
		{"Previous berth = Pier two = berth", "", "", 0},
		{"Departure berth = Pier two = berth", "", "Departure berth", Doubtful},
		{"Berths per day = 4 = berth", "", "Berths per day", Doubtful},
		{"Mooring = Quay seven", "Ship = Aurora; Port = Bergen", "Mooring", Sure},
		{"Mooring = Quay seven", "Ship = Borealis; Port = Bergen", "", 0},
		{"Mooring = Pier two", "Ship = Aurora; Port = Bergen", "", 0},
		{"Mooring = Quay seven; Loading = Quay seven", "Ship = Aurora; Port = Bergen", "", 0},
	} {
		data := func(spec string) (all []observe.Datum) {
			for part := range strings.SplitSeq(spec, "; ") {
				if parts := strings.Split(part, " = "); len(parts) > 1 {
					all = append(all, observe.Datum{Label: parts[0], Text: parts[1], Marks: parts[2:]})
				}
			}
			return all
		}
		if found, _ := Recognise("Berth", seen, data(c.fresh), data(c.fresh+"; "+c.rest), ""); found.Text != c.want || found.Confidence != c.confidence {
			t.Errorf("%s; %s: found %+v", c.fresh, c.rest, found)
		}
	}
}

func TestATwinDoesNotStandInForAValueThatHasGone(t *testing.T) {
	seen := &recipe.Seen{Own: Digest("Quay seven"), Beside: []string{Digest("Aurora")}, Twins: 1}
	all := []observe.Datum{{Label: "Mooring", Text: "Quay seven"}, {Label: "Ship", Text: "Aurora"}, {Label: "Loading", Text: "Quay seven"}}
	if _, ok := Recognise("Berth", seen, all[:1], all, ""); !ok {
		t.Error("it was not found beside its twin")
	}
	if found, ok := Recognise("Berth", seen, all[:1], all[:2], ""); ok {
		t.Errorf("with one of the two gone, found %+v", found)
	}
}

func TestOnlyAWordyValueTells(t *testing.T) {
	for text, want := range map[string]bool{"Quay seven": true, "9f3a61c0": true, "120.50": false, "EUR 120.50": false, "2031-04-01": false, "Yes": false, "no\nyes": false} {
		if Tells(text) != want {
			t.Errorf("%q tells: %t", text, !want)
		}
	}
}

func TestACardsTitleOutlastsItsStylesAndButtons(t *testing.T) {
	row := Row{Key: "Spring", Evidence: &recipe.RowEvidence{Slot: 1, Slots: 5, Kin: "a.title 1", Whole: true}}
	for slot, want := range map[int]bool{1: true, 2: false} {
		if _, _, err := FindRow(row, []observe.Keyed{{Text: "Spring", Slot: slot, Slots: 4, Kin: "a.x 1", Refs: []int{1}}}); (err == nil) != want {
			t.Errorf("as text %d: %v", slot, err)
		}
	}
}
