package engine_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

func ledger(title string, headers ...string) string {
	return `<h2>` + title + `</h2><table><tr><th>` + strings.Join(headers, "<th>") + `<tr><td>Acme<td>12.50` + strings.Repeat("<td>3.00", len(headers)-2) + `</table>`
}

func TestATableIsAnchoredAnew(t *testing.T) {
	r := newRig(t)
	r.Page("/", ledger("Unpaid invoices", "Vendor", "Amount", "Sum"))
	r.learn(`on_drift: repair
extract: {rows: {table: Unpaid invoices, columns: {vendor: {header: Vendor}, amount: {header: Amount, type: number}}}}`)
	r.Page("/", ledger("Outstanding bills", "Supplier", "Total", "Sum"))
	r.wantData(r.replay(nil), `{"rows":[{"vendor":"Acme","amount":12.50}]}`)

	// What was there before, and what says the opposite, never stands in. What may be something else waits for a person.
	for _, page := range []string{ledger("Unpaid invoices", "Vendor", "Sum"), ledger("Paid invoices", "Vendor", "Amount", "Sum")} {
		r.Page("/", page)
		r.refused(nil, flow.CodeDrift)
	}
	r.Page("/", ledger("Unpaid invoices", "Vendor", "Tax amount", "Sum"))
	result, err := r.tryReplay(nil)
	if r.fails(flow.CodeDrift, "needs an approval")(result, err); !strings.Contains(result.Repair.Mends[0].After, "Tax amount") {
		t.Errorf("the repair is %+v", result.Repair)
	}
}

func TestALabelIsAnchoredAnew(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<dl><dt>Quantity<dd>4<dt>Phone<dd>555</dl>`)
	r.learn(`on_drift: repair
extract: {n: {label: Quantity, type: integer}, phone: {label: Phone, optional: true}}`)
	for _, page := range []string{
		`<dl><dt>Qty<dd>5<dt>Minimum quantity<dd>1<dt>Phone<dd>556</dl>`,
		`<dl><dt>Quantity<dd>5<dt>Telephone<dd>556</dl>`, // it would otherwise be null
		`<details><summary>More</summary><dl><dt>Quantity<dd>5<dt>Phone<dd>556</dl></details>`,
	} {
		r.Page("/", page)
		r.wantData(r.replay(nil), `{"n":5,"phone":"556"}`)
	}
	r.Page("/", `<dl><dt>Minimum quantity<dd>1<dt>Phone<dd>556</dl>`)
	r.refused(nil, flow.CodeDrift)
	r.Page("/", `<details><summary>2023</summary><dl><dt>Quantity<dd>9</dl></details>`)
	r.proposes(nil, flow.CodeDrift, `reveal: click "2023"`)
}

func TestDataIsKnownByMoreThanItsWords(t *testing.T) {
	r := newRig(t)
	design := func(label, value, ship, header string) {
		r.Page("/", `<h1>Harbour</h1><dl><dt>`+label+`<dd>`+value+`<dt>Ship<dd>`+ship+`</dl><table><tr><th>Cargo<th `+header+`<tr><td>Salt<td>12</table>`)
	}
	design("Berth", "Quay seven", "Aurora", "id=tonnage>Tonnage")
	r.learn(`on_drift: repair
extract: {berth: {label: Berth}, rows: {table: true, columns: {tons: {header: Tonnage, type: integer}}}}`)
	design("Mooring", "Quay seven", "Aurora", "data-testid=col-tonnage>Deadweight")
	r.wantData(r.replay(nil), `{"berth":"Quay seven","rows":[{"tons":12}]}`)
	design("Harbour berth", "Pier two", "Borealis", "id=tonnage>Tonnage")
	r.wantData(r.replay(nil), `{"berth":"Pier two","rows":[{"tons":12}]}`)

	r.Page("/", `<details><summary>Harbour</summary><dl><dt>Berth<dd>Pier two</dl></details><table><tr><th>Cargo<th>Tonnage<tr><td>Salt<td>12</table>`)
	r.wantData(r.replay(nil), `{"berth":"Pier two","rows":[{"tons":12}]}`)

	// For another ship, the same text may be there by chance.
	design("Mooring", "Quay seven", "Borealis", "id=tonnage>Tonnage")
	r.refused(nil, flow.CodeDrift)
	design("Berth", "Quay seven", "Aurora", "id=deadweight>Deadweight")
	r.fails(flow.CodeDrift, "needs an approval")(r.tryReplay(nil))
}

func TestARowsLinkIsKnownByItsAddress(t *testing.T) {
	r := newRig(t)
	list := func(name, path string) {
		r.Page("/", `<table><tr><th>Ship<th><tr><td>Aurora<td><a href=`+path+`?id=1>`+name+`</a><tr><td>Borealis<td><a href=`+path+`?id=2>`+name+`</a></table>`)
	}
	list("Manifest", "/manifest")
	r.Page("/manifest", `<dl><dt>Cargo<dd>Salt</dl>`)
	r.learn(`on_drift: repair
steps: ['click "Manifest" in the row "Borealis"']
extract: {cargo: {label: Cargo}}`)
	list("Papers", "/manifest")
	r.wantData(r.replay(nil), `{"cargo":"Salt"}`)
	list("Papers", "/papers")
	r.refused(nil, flow.CodeDrift)
	r.wantReceived("/papers", 0)
}

func TestARowsControlIsFoundAnewInThatRowAlone(t *testing.T) {
	r := newRig(t)
	list := func(header, first, second string) {
		r.Page("/", touches+`<table><tr><th>`+header+`<th><tr><td>Acme<td><a href=/1 data-is=other>`+first+`</a><tr><td>Birch<td><a href=/2>`+second+`</a></table>`)
	}
	list("Vendor", "Edit", "Edit")
	r.Page("/2", `<dl><dt>City<dd>Bern</dl>`)
	r.learn(`on_drift: repair
steps: ['click "Edit" in the row "Birch"']
extract: {city: {label: City}}`)
	list("Supplier", "Modify", "Modify")
	r.wantData(r.replay(nil), `{"city":"Bern"}`)
	list("Vendor", "Edit", "Modify")
	r.refused(nil, flow.CodeDrift)
	r.wantUntouched("other")
	r.wantReceived("/1", 0)
}

func TestARewordedSignInIsMended(t *testing.T) {
	r := newRig(t)
	design := func(user, enter, leave string) {
		r.Page("/login", `<form method=post action=/session><label>`+user+` <input name=u></label><label>Password <input type=password name=p></label><button>`+enter+`</button></form>`)
		r.Handle("/", func(w http.ResponseWriter, req *http.Request) {
			if _, err := req.Cookie("in"); err != nil {
				http.Redirect(w, req, "/login", http.StatusSeeOther)
				return
			}
			testkit.HTML(w, `<a href=/out>`+leave+`</a><dl><dt>Balance<dd>7</dl>`)
		})
	}
	r.Handle("/session", func(w http.ResponseWriter, req *http.Request) {
		if req.FormValue("u") != "clerk-one" || req.FormValue("p") != "pass-word-9" {
			t.Errorf("the site received %v", req.Form)
		}
		http.SetCookie(w, &http.Cookie{Name: "in", Value: "1"})
		http.Redirect(w, req, "/", http.StatusSeeOther)
	})
	r.secrets["u"], r.secrets["p"] = engine.Secret{Value: "clerk-one", Origins: []string{r.URL}}, engine.Secret{Value: "pass-word-9", Origins: []string{r.URL}}
	design("Username", "Sign in", "Sign out")
	r.learn(`on_drift: repair
login: {url: /login, check: Sign out, steps: ['type {{secret.u}} into "Username"', 'type {{secret.p}} into "Password"', 'click "Sign in"']}
extract: {balance: {label: Balance, type: integer}}`)
	design("Work email", "Log in", "Log out")
	result := r.replay(nil)
	r.wantData(result, `{"balance":7}`)
	r.wantMends(result, `control: type {{secret.u}} into "Work email"`, `control: click "Log in"`, `anchor: check: "Log out"`)
}

func TestAReadThatHasMovedWaitsForApproval(t *testing.T) {
	r := newRig(t)
	design := func(path string) {
		r.JSON(path, func() string { return "7" })
		r.Page("/", `<script>fetch('`+path+`', {method: 'POST'}).then(r => r.ok && r.text()).then(n => { if (n) document.body.innerHTML = '<dl><dt>Runs<dd>' + n })</script>`)
	}
	design("/api/preview/runs/search")
	r.learn("on_drift: repair\nreads: [POST /api/preview/runs/search]\nextract: {runs: {label: Runs, type: integer}}")
	design("/api/runs/search")
	r.version = r.proposes(nil, flow.CodeDrift, "rule: reads: POST /api/runs/search").Version
	r.wantReceived("/api/runs/search", 0)
	r.wantData(r.replay(nil), `{"runs":7}`)
}

func TestWhatTheShapeCannotProveWaits(t *testing.T) {
	r := newRig(t)
	r.secrets["user"] = engine.Secret{Value: "clerk-one", Origins: []string{r.URL}}
	design := func(heading, button string) {
		r.Page("/", `<h1>`+heading+`</h1><form method=post action=/pay><button type=button onclick="out.hidden=false">`+button+`</button><dl id=out hidden><dt>Amount<dd>12</dl>
			<label>User <input name=user></label><label>Sum <input name=sum></label><button>Pay</button></form>`)
	}
	design("Payment", "Price")
	r.learn(`on_drift: repair
steps: ['click "Price"', 'read "Amount" as amount', 'type {{secret.user}} into "User" in "Payment"', 'type {{amount}} into "Sum"', 'click "Pay"', 'confirm "Paid"']`)
	design("Payment", "Rate")
	r.proposes(nil, flow.CodeDrift, `control: click "Rate"`)
	// The mend would put a secret into the version.
	design("Basket of clerk-one", "Price")
	r.refused(nil, flow.CodeDrift)
	r.wantReceived("/pay", 0)
}
