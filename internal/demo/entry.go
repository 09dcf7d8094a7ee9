package demo

import (
	"math"
	"net/http"
	"strconv"
	"time"
)

func (*Portal) form(w http.ResponseWriter, _ *http.Request, v view) {
	v["Vendors"], v["Today"] = vendors, time.Now().UTC().Format(time.DateOnly)
	render(w, http.StatusOK, "form", v)
}

// review stores nothing. It shows what was entered, and carries it on in hidden fields.
func (p *Portal) review(w http.ResponseWriter, r *http.Request, v view) {
	if v["Invoice"], v["Problem"] = entered(r, v); v["Problem"] != "" {
		p.form(w, r, v)
		return
	}
	v["Posted"] = r.PostForm
	render(w, http.StatusOK, "review", v)
}

func (p *Portal) save(w http.ResponseWriter, r *http.Request, v view) {
	invoice, problem := entered(r, v)
	if problem != "" {
		v["Problem"] = problem
		p.form(w, r, v)
		return
	}
	http.Redirect(w, r, "/invoices/"+p.add(invoice)+"?saved", http.StatusSeeOther)
}

// entered reads the posted invoice, or says what is wrong with it.
func entered(r *http.Request, v view) (invoice Invoice, problem string) {
	payee, prepaid := r.PostFormValue("payee_id"), r.PostFormValue("amount_paid")
	invoice = Invoice{
		Vendor: vendorOf(r.PostFormValue("vendor_id")), Cents: centsOf(r.PostFormValue("amount")), Entered: r.PostFormValue("entered"),
		Payee: vendorOf(payee), Prepaid: centsOf(prepaid),
	}
	switch {
	case r.PostFormValue("csrf_token") != v["CSRF"]:
		problem = "the form has expired"
	case invoice.Vendor == "" || payee != "" && invoice.Payee == "":
		problem = "choose a vendor"
	case invoice.Cents == 0 || prepaid != "" && invoice.Prepaid == 0:
		problem = "the amount must be above zero"
	}
	return invoice, problem
}

// vendorOf returns "" for an id that names no vendor.
func vendorOf(id string) string {
	if i, err := strconv.Atoi(id); err == nil && i >= 0 && i < len(vendors) {
		return vendors[i]
	}
	return ""
}

// centsOf returns 0 for what is not an amount.
func centsOf(text string) int {
	if amount, _ := strconv.ParseFloat(text, 64); amount >= 0.01 && amount <= 1e9 {
		return int(math.Round(amount * 100))
	}
	return 0
}
