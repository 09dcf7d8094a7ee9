package match

import (
	"strings"
	"testing"

	"github.com/rote/rote/engine/internal/observe"
)

func TestOnlyANoticeThatDecidesNothingIsDismissed(t *testing.T) {
	for _, c := range []struct {
		notice        observe.Notice
		buttons, want string
	}{
		{observe.Notice{Text: "We use cookies. OK with you?", Cookies: true}, "Accept all|Settings|Only necessary cookies", "Only necessary cookies"},
		{observe.Notice{Text: "Wir verwenden Cookies.", Cookies: true}, "Mehr|Alle akzeptieren", "Alle akzeptieren"},
		{observe.Notice{Text: "New: reports!"}, "Next|Skip tour", "Skip tour"},
		{observe.Notice{Text: "Maintenance on Sunday."}, "OK", "OK"},
		{observe.Notice{Text: "Rate us?"}, "Yes|Not now", "Not now"},
		{observe.Notice{Text: "This sends 40 letters."}, "OK|Cancel", ""},
		{observe.Notice{Text: "Overwrite the file?"}, "OK", ""},
		{observe.Notice{Text: "Overwrite the file?"}, "Overwrite|Skip|×", ""},
		{observe.Notice{Text: "Are you sure you want to reject these cookies?", Cookies: true}, "OK|Close", ""},
		{observe.Notice{Text: "The filter is invalid."}, "OK", ""},
		{observe.Notice{Text: "Our terms have changed."}, "Accept", ""},
		{observe.Notice{Text: "Give a reason.", Fields: true}, "Close", ""},
	} {
		for name := range strings.SplitSeq(c.buttons, "|") {
			c.notice.Controls = append(c.notice.Controls, observe.Control{Role: "button", Names: []string{name}})
		}
		if got, _ := Dismissal(c.notice); got.Name() != c.want {
			t.Errorf("%q is answered with %q, want %q", c.notice.Text, got.Name(), c.want)
		}
	}
}
