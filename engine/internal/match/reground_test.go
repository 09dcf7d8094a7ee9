package match

import (
	"slices"
	"strings"
	"testing"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/engine/internal/redact"
	"github.com/rote/rote/internal/recipe"
)

// form lists controls that are each given as "Label name=… id=… test=… in=…". One whose label starts with a bracket is a button.
func form(spec string) (controls []observe.Control) {
	for i, part := range strings.Split(spec, "; ") {
		c := observe.Control{Ref: i + 1, Role: "textbox", Group: 1, Form: "/orders", Sections: []string{"Order"}}
		var label []string
		for word := range strings.FieldsSeq(part) {
			key, value, _ := strings.Cut(word, "=")
			if clue := map[string]*string{"name": &c.Field, "id": &c.ID, "test": &c.TestID, "in": &c.Sections[0], "asks": &c.Action, "role": &c.Role}[key]; clue != nil {
				*clue = value
			} else if key == "hint" {
				c.Hints = []string{strings.ReplaceAll(value, "_", " ")}
			} else {
				label = append(label, word)
			}
		}
		name := strings.Join(label, " ")
		if strings.HasPrefix(name, "[") {
			c.Role = "button"
		}
		c.Names = []string{strings.Trim(name, "[]")}
		controls = append(controls, c)
	}
	return controls
}

// In each case the first control is learned. Want is the number of the one that is then found, as it is or by a repair.
func TestMatchingAfterARedesign(t *testing.T) {
	for _, c := range []struct {
		before, after string
		direct        int
		repair        int
		confidence    Confidence
	}{
		{"Code name=c id=a test=b; City", "City; Code name=c id=x", 2, 0, 0},
		{"Code name=c; City", "Coupon code name=k; Article name=c; City", 0, 2, Doubtful},
		{"Quantity name=q; City", "Quantity (boxes of 12) name=q; City", 0, 1, Doubtful},
		{"Code name=c; City", "Code name=k; Product code name=c; City", 0, 2, Sure},
		{"Code name=c; City", "Coupon code name=k; City", 0, 0, 0},
		{"Vendor; City", "Town; Supplier", 0, 2, Sure},
		{"Amount; City", "Total; City", 0, 1, Probable},
		{"Amount; Total; City", "Sum; City", 0, 0, 0},
		{"Vendor; Supplier; City", "Supplier; City", 0, 0, 0},
		{"Vendor; City", "Supplier; Seller; City", 0, 0, 0},
		{"Vendor; City", "Flavour; City", 0, 0, 0},
		{"Net name=n; City", "Gross name=n; City", 0, 0, 0},
		{"[Save] in=Billing; [Save] in=Shipping", "[Save] in=Shipping; [Save] in=Billing", 2, 0, 0},
		{"[Save] in=Billing; [Save] in=Shipping", "[Save] in=Shipping", 0, 0, 0},
		{"[Save] test=save; [Cancel]", "[Speichern] test=save; [Cancel]", 0, 1, Sure},
		{"[Arm] test=toggle; [Cancel]", "[Stand down] test=toggle; [Cancel]", 0, 1, Doubtful},
		{"Weight; City", "Weight (kg); Tare weight; City", 0, 1, Probable},
		{"Weight; City", "Tare weight; City", 0, 0, 0},
		{"Room; City", "Room type; City", 0, 0, 0},
		{"Gift message; City", "Message; City", 0, 1, Probable},
		{"Gift message; Message; City", "Message; City", 0, 0, 0},
		{"Depth test=depth; City", "Drilling depth test=qa-depth; Water depth test=qa-water-depth; City", 0, 1, Probable},
		{"Depth test=depth; City", "Water depth test=qa-water-depth; City", 0, 0, 0},
		{"Depth hint=Enter_the_depth; City", "Sounding hint=Enter_the_depth; City", 0, 1, Probable},
		{"Depth hint=Type_here; City", "Sounding hint=Type_here; City", 0, 0, 0},
		{"Send offers role=checkbox; City", "Offers role=checkbox; City", 0, 1, Probable},
		{"Send offers role=checkbox; City", "Send samples role=checkbox; City", 0, 0, 0},
		{"[Shelve] asks=/a/7/shelve; [Cancel]", "[Put aside] asks=/a/9/shelve; [Cancel]", 0, 1, Probable},
		{"[Shelve] asks=/a/7/shelve; [Cancel]", "[Put aside] asks=/a/9/hold; [Cancel]", 0, 0, 0},
		{"[Arm] asks=/a/7/toggle; [Cancel]", "[Stand down] asks=/a/7/toggle; [Cancel]", 0, 1, Doubtful},
		{"[Arm] asks=/a/7/arm in=Garage; City", "[Arm] asks=/a/9/arm in=Cellar; City", 0, 1, Probable},
		{"[Close issue] id=state; [Cancel]", "[Reopen issue] id=state; [Cancel]", 0, 0, 0},
	} {
		before, after, redactor := form(c.before), form(c.after), redact.New(nil)
		q := Query{Verb: recipe.Type, Name: before[0].Name(), Evidence: new(Among(before[0], before, redactor)), Redactor: redactor}
		if verb, ok := map[string]recipe.Verb{"button": recipe.Click, "checkbox": recipe.Check}[before[0].Role]; ok {
			q.Verb = verb
		}
		// The order of the controls may add to the evidence, but never changes which one is taken.
		for _, controls := range [][]observe.Control{after, slices.Concat(after[1:], after[:1])} {
			found, err := Find(q, controls)
			var guess Guess
			if err != nil {
				if guess = Reground(q, controls); guess.Confidence == 0 {
					guess.Ref = 0
				}
			}
			if found.Ref != c.direct || guess.Ref != c.repair || guess.Confidence != c.confidence {
				t.Errorf("%s > %s: found %d (%v), guessed %d with confidence %d: %s", c.before, c.after, found.Ref, err, guess.Ref, guess.Confidence, guess.Why)
			}
		}
	}
}

func TestAPeerOfARelatedNameClaimsAControlUnlessBothNeighboursAgree(t *testing.T) {
	before, redactor := form("[Cancel]; [Done]; [Help]; [Post]"), redact.New(nil)
	q := Query{Verb: recipe.Click, Name: "Done", Evidence: new(Among(before[1], before, redactor)), Redactor: redactor}
	for after, want := range map[string]Confidence{"[Cancel]; [Save]; [Help]": Probable, "[Cancel]; [Help]; [Save]": 0} {
		if guess := Reground(q, form(after)); guess.Confidence != want {
			t.Errorf("%s: confidence %d: %s", after, guess.Confidence, guess.Why)
		}
	}
}

func TestARowsLinkThatTogglesIsNotKnownByItsAddress(t *testing.T) {
	for address, want := range map[string]Confidence{"/a/*/arm": Sure, "/a/*/toggle": Doubtful} {
		q := Query{Verb: recipe.Click, Name: "Arm", InRow: true, Evidence: &recipe.Evidence{Role: "link", Action: address}, Redactor: redact.New(nil)}
		link := observe.Control{Ref: 1, Role: "link", Names: []string{"Stand down"}, Link: strings.Replace(address, "*", "7", 1)}
		if guess := Reground(q, []observe.Control{link}); guess.Confidence != want {
			t.Errorf("%s: confidence %d: %s", address, guess.Confidence, guess.Why)
		}
	}
}

func TestAWordDoesNotMentionACodeThatStartsLikeIt(t *testing.T) {
	if Mentions("Invoice details", "INV-204") || !Mentions("Edit INV-#", "INV-204") {
		t.Error("only a text with a number can hold the code")
	}
}

func TestAFieldNeverStandsInForAButton(t *testing.T) {
	before, redactor := form("[Order]; City"), redact.New(nil)
	q := Query{Verb: recipe.Click, Name: "Order", Evidence: new(Among(before[0], before, redactor)), Redactor: redactor}
	if found, err := Find(q, form("Order; [Buy]; City")); err == nil {
		t.Errorf("found the %s", found.Role)
	}
}
