package web

import (
	"net/url"
	"regexp"
	"strings"
	"testing"
)

func TestNestedDataIsShownInPlace(t *testing.T) {
	lines := strings.TrimSuffix(strings.Repeat(`{"n":1.50},`, 11), ",")
	data := `{"account":{"owner":"<b>","due":{"amount":"1.10","currency":null}},"orders":[{"buyer":{"name":"Ada"},"lines":[` + lines + `]},{"buyer":null,"lines":[]}]}`
	var page strings.Builder
	if err := record(dataOf([]byte(data), []string{"orders.lines"}, &url.URL{})).Render(t.Context(), &page); err != nil {
		t.Fatal(err)
	}
	got := strings.Join(strings.Fields(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(page.String(), " ")), " ")
	want := "account owner &lt;b&gt; due 1.10 orders 2 rows buyer lines name Ada rows 1 to 10 of 11 Cut at the flow's limit n " +
		strings.Repeat("1.50 ", 10) + "– 0 rows Cut at the flow's limit"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
