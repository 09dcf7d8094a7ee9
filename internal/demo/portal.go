// Package demo is a small supplier portal to try Rote on, and three flows for it.
package demo

import (
	"crypto/rand"
	_ "embed" // for the pages
	"fmt"
	"html/template"
	"math"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// The portal's one account.
const (
	User     = "demo-clerk"
	Password = "sample-pass-1"
)

const (
	pageSize      = 5
	sessionCookie = "portal_session"
)

//go:embed portal.html
var pageSource string

var pages = template.Must(template.New("").Funcs(template.FuncMap{
	"euros": func(cents int) string {
		return message.NewPrinter(language.English).Sprintf("€%.2f", float64(cents)/100)
	},
}).Parse(pageSource))

var vendors = []string{"Acme Ltd", "Birch Supplies", "Cedar Freight"}

// Invoice is one that the portal holds.
type Invoice struct {
	Reference, Vendor, Entered string
	Cents                      int
}

// Portal keeps its data in memory.
type Portal struct {
	mux *http.ServeMux

	mu       sync.Mutex
	invoices []Invoice
	// sessions maps each session to its CSRF token.
	sessions map[string]string
	down     bool
}

// NewPortal returns a portal with a few invoices.
func NewPortal() *Portal {
	p := &Portal{mux: http.NewServeMux(), sessions: map[string]string{}}
	for i, cents := range []int{48000, 129950, 7625, 31240, 215000, 9999, 64080} {
		p.add(vendors[i%len(vendors)], cents, time.Now().AddDate(0, 0, 3*i-21).Format(time.DateOnly))
	}
	p.mux.HandleFunc("/login", p.login)
	p.mux.HandleFunc("POST /maintenance", func(w http.ResponseWriter, r *http.Request) {
		p.down = !p.down
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	for pattern, handle := range map[string]func(http.ResponseWriter, *http.Request, view){
		"GET /{$}": p.overview, "GET /invoices": p.list, "GET /invoices/new": p.form, "POST /invoices": p.save,
		"GET /invoices/{reference}": p.detail, "POST /logout": p.logout,
	} {
		p.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if cookie, err := r.Cookie(sessionCookie); err == nil && p.sessions[cookie.Value] != "" {
				handle(w, r, view{"CSRF": p.sessions[cookie.Value]})
				return
			}
			http.Redirect(w, r, "/login", http.StatusSeeOther)
		})
	}
	return p
}

func (p *Portal) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_ = r.ParseForm() // before the lock; a broken form is an empty one
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.down && r.URL.Path != "/maintenance" {
		render(w, http.StatusServiceUnavailable, "down", view{"Down": true})
		return
	}
	p.mux.ServeHTTP(w, r)
}

// Invoices returns what the portal holds, oldest first.
func (p *Portal) Invoices() []Invoice {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.invoices)
}

func (p *Portal) add(vendor string, cents int, entered string) string {
	reference := fmt.Sprintf("R-%d", 101+len(p.invoices))
	p.invoices = append(p.invoices, Invoice{reference, vendor, entered, cents})
	return reference
}

type view map[string]any

func render(w http.ResponseWriter, status int, page string, v view) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = pages.ExecuteTemplate(w, page, v) // the visitor has gone
}

func (p *Portal) login(w http.ResponseWriter, r *http.Request) {
	if r.PostFormValue("user") != User || r.PostFormValue("password") != Password {
		render(w, http.StatusOK, "login", view{"Wrong": r.Method == http.MethodPost})
		return
	}
	session := rand.Text()
	p.sessions[session] = rand.Text()
	http.SetCookie(w, &http.Cookie{Name: sessionCookie, Value: session, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

func (*Portal) logout(w http.ResponseWriter, r *http.Request, _ view) {
	http.SetCookie(w, &http.Cookie{Name: sessionCookie, Path: "/", MaxAge: -1})
	http.Redirect(w, r, "/login", http.StatusSeeOther)
}

func (p *Portal) overview(w http.ResponseWriter, _ *http.Request, v view) {
	balance := 0
	for _, invoice := range p.invoices {
		balance += invoice.Cents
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

func (*Portal) form(w http.ResponseWriter, _ *http.Request, v view) {
	v["Vendors"], v["Today"] = vendors, time.Now().UTC().Format(time.DateOnly)
	render(w, http.StatusOK, "form", v)
}

func (p *Portal) save(w http.ResponseWriter, r *http.Request, v view) {
	vendor, vendorErr := strconv.Atoi(r.PostFormValue("vendor_id"))
	amount, _ := strconv.ParseFloat(r.PostFormValue("amount"), 64)
	switch {
	case r.PostFormValue("csrf_token") != v["CSRF"]:
		v["Problem"] = "the form has expired"
	case vendorErr != nil || vendor < 0 || vendor >= len(vendors):
		v["Problem"] = "choose a vendor"
	case amount >= 0.01 && amount <= 1e9:
		reference := p.add(vendors[vendor], int(math.Round(amount*100)), r.PostFormValue("entered"))
		http.Redirect(w, r, "/invoices/"+reference+"?saved", http.StatusSeeOther)
		return
	default:
		v["Problem"] = "the amount must be above zero"
	}
	p.form(w, r, v)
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
