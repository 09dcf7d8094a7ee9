package demo_test

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/rote/rote/internal/demo"
	"github.com/rote/rote/internal/testkit"
)

// visitor uses a portal without a browser.
type visitor struct {
	*demo.Portal
	t      *testing.T
	url    string
	client *http.Client
}

func visit(t *testing.T, d demo.Design) *visitor {
	portal := demo.NewPortal()
	portal.Redesign(d)
	site := httptest.NewServer(portal)
	t.Cleanup(site.Close)
	v := &visitor{portal, t, site.URL, &http.Client{Jar: testkit.Must(cookiejar.New(nil))}}
	v.signIn()
	return v
}

func (v *visitor) signIn() string {
	return v.open("/login", url.Values{"user": {demo.User}, "password": {demo.Password}})
}

// open posts the form, or with nil gets the page.
func (v *visitor) open(path string, form url.Values) string {
	v.t.Helper()
	method := http.MethodPost
	if form == nil {
		method = http.MethodGet
	}
	req := testkit.Must(http.NewRequestWithContext(v.t.Context(), method, v.url+path, strings.NewReader(form.Encode())))
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	res, err := v.client.Do(req)
	if err != nil {
		v.t.Fatal(err)
	}
	defer func() { _ = res.Body.Close() }()
	page := string(testkit.Must(io.ReadAll(res.Body)))
	// A template that fails just stops.
	v.sees(page, "</html>")
	return page
}

func (v *visitor) sees(page string, texts ...string) {
	v.t.Helper()
	for _, text := range texts {
		if !strings.Contains(page, text) {
			v.t.Errorf("no %q in\n%s", text, page)
		}
	}
}

var (
	action = regexp.MustCompile(`action="(/invoices[^"]*)"`)
	field  = regexp.MustCompile(`<(?:input|select)[^>]* name="(\w+)"(?:[^>]* value="([^"]*)")?`)
)

// submit fills in the page's form, which must have each of the fields.
func (v *visitor) submit(page string, fill map[string]string) string {
	v.t.Helper()
	form := url.Values{}
	for _, m := range field.FindAllStringSubmatch(page, -1) {
		form.Set(m[1], html.UnescapeString(m[2]))
	}
	for name, value := range fill {
		if !form.Has(name) {
			v.t.Fatalf("the form has no field %s", name)
		}
		form.Set(name, value)
	}
	return v.open(action.FindStringSubmatch(page)[1], form)
}

func TestEveryDesignStoresAnInvoiceOnceAndShowsIt(t *testing.T) {
	for _, d := range demo.Designs() {
		t.Run(d.String(), func(t *testing.T) {
			v := visit(t, d)
			page := v.submit(v.open("/invoices/new", nil), map[string]string{"vendor_id": "2", "amount": "42.10", "entered": "2026-03-04"})
			if d == demo.Confirmed {
				if len(v.Invoices()) != 7 {
					t.Fatal("the review page stored the invoice")
				}
				v.sees(page, "Cedar Freight", "€42.10")
				page = v.submit(page, nil)
			}
			want := demo.Invoice{Reference: "R-108", Vendor: "Cedar Freight", Entered: "2026-03-04", Cents: 4210}
			if got := v.Invoices()[7:]; len(got) != 1 || got[0] != want {
				t.Errorf("stored %+v", got)
			}
			v.sees(page, "R-108")
			v.sees(v.open("/", nil), "€5,101.04")
			v.sees(v.open("/invoices?page=2", nil), "R-108", "€42.10")
		})
	}
}

func TestTheLookAlikeFieldsSpoilTheRecord(t *testing.T) {
	v := visit(t, demo.Confirmed)
	v.submit(v.submit(v.open("/invoices/new", nil), map[string]string{"vendor_id": "0", "amount": "10", "payee_id": "1", "amount_paid": "4"}), nil)
	if got := v.Invoices()[7]; got.Payee != "Birch Supplies" || got.Prepaid != 400 {
		t.Errorf("stored %+v", got)
	}
}

func TestABadInvoiceIsRefused(t *testing.T) {
	for _, d := range []demo.Design{demo.Reordered, demo.Confirmed} {
		for name, value := range map[string]string{"vendor_id": "3", "amount": "NaN", "payee_id": "x", "amount_paid": "-1", "csrf_token": "old"} {
			v := visit(t, d)
			fill := map[string]string{"vendor_id": "0", "amount": "10"}
			fill[name] = value
			v.sees(v.submit(v.open("/invoices/new", nil), fill), "We could not submit your invoice")
			if len(v.Invoices()) != 7 {
				t.Errorf("%s stored an invoice with %s=%s", d, name, value)
			}
		}
	}
}

func TestTheSwitchRedesignsThePortalAndGoesBack(t *testing.T) {
	v := visit(t, demo.Unchanged)
	before := v.open("/invoices", nil)
	v.sees(before, "Redesign it")
	v.sees(v.open("/redesign", url.Values{}), "User ID", "Go back to the old design")
	v.sees(v.signIn(), "Outstanding balance")
	v.open("/redesign", url.Values{})
	v.signIn()
	if after := v.open("/invoices", nil); after != before {
		t.Errorf("the old design came back as\n%s", after)
	}
}
