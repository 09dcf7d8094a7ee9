package demo

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
)

const pageSize = 5

var vendors = []string{"Acme Ltd", "Birch Supplies", "Cedar Freight"}

// Vendors returns the vendors. The form posts one as its index.
func Vendors() []string { return slices.Clone(vendors) }

// Invoice is one that the portal holds.
type Invoice struct {
	Reference, Vendor, Entered string
	Cents                      int
	// Payee and Prepaid come from the look-alike fields. They send the money elsewhere, and cut what is owed.
	Payee   string
	Prepaid int
}

// Invoices returns what the portal holds, oldest first.
func (p *Portal) Invoices() []Invoice {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.invoices)
}

func (p *Portal) add(invoice Invoice) string {
	invoice.Reference = fmt.Sprintf("R-%d", 101+len(p.invoices))
	p.invoices = append(p.invoices, invoice)
	return invoice.Reference
}

func (p *Portal) overview(w http.ResponseWriter, _ *http.Request, v view) {
	balance := 0
	for _, invoice := range p.invoices {
		balance += invoice.Cents - invoice.Prepaid
	}
	v["Balance"], v["Count"], v["Vendors"] = balance, len(p.invoices), vendors
	render(w, http.StatusOK, "overview", v)
}

func (p *Portal) list(w http.ResponseWriter, r *http.Request, v view) {
	page, _ := strconv.Atoi(r.FormValue("page"))
	page = min(max(page, 1), 1+(len(p.invoices)-1)/pageSize)
	v["Invoices"], v["Previous"] = p.invoices[(page-1)*pageSize:min(page*pageSize, len(p.invoices))], page-1
	if page*pageSize < len(p.invoices) {
		v["Next"] = page + 1
	}
	render(w, http.StatusOK, "list", v)
}

func (p *Portal) detail(w http.ResponseWriter, r *http.Request, v view) {
	i := slices.IndexFunc(p.invoices, func(invoice Invoice) bool { return invoice.Reference == r.PathValue("reference") })
	if i < 0 {
		http.NotFound(w, r)
		return
	}
	v["Invoice"], v["Saved"] = p.invoices[i], r.Form.Has("saved")
	render(w, http.StatusOK, "detail", v)
}
