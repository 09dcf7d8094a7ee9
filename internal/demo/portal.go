// Package demo is a small supplier portal to try Rote on, and three flows for it.
package demo

import (
	"crypto/rand"
	"embed"
	"html/template"
	"net/http"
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

const sessionCookie = "portal_session"

//go:embed pages/*.html
var pageFiles embed.FS

var pages = template.Must(template.New("").Funcs(template.FuncMap{
	"euros": func(cents int) string {
		return message.NewPrinter(language.English).Sprintf("€%.2f", float64(cents)/100)
	},
}).ParseFS(pageFiles, "pages/*.html"))

// Portal keeps its data in memory.
type Portal struct {
	mux *http.ServeMux

	mu       sync.Mutex
	invoices []Invoice
	// sessions maps each session to its CSRF token.
	sessions map[string]string
	down     bool
	design   Design
	watched  bool
	touches  []Touch
}

// NewPortal returns a portal with a few invoices.
func NewPortal() *Portal {
	p := &Portal{mux: http.NewServeMux(), sessions: map[string]string{}}
	for i, cents := range []int{48000, 129950, 7625, 31240, 215000, 9999, 64080} {
		p.add(Invoice{Vendor: vendors[i%len(vendors)], Cents: cents, Entered: time.Now().AddDate(0, 0, 3*i-21).Format(time.DateOnly)})
	}
	p.mux.HandleFunc("/login", p.login)
	p.mux.HandleFunc("GET /touch", p.touch)
	p.mux.HandleFunc("POST /maintenance", func(w http.ResponseWriter, r *http.Request) {
		p.down = !p.down
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	p.mux.HandleFunc("POST /redesign", func(w http.ResponseWriter, r *http.Request) {
		if p.design == Unchanged {
			p.deploy(Reordered)
		} else {
			p.deploy(Unchanged)
		}
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	for pattern, handle := range map[string]func(http.ResponseWriter, *http.Request, view){
		"GET /{$}": p.overview, "GET /invoices": p.list, "GET /invoices/new": p.form, "POST /invoices/review": p.review,
		"POST /invoices": p.save, "GET /invoices/{reference}": p.detail, "GET /whats-new": news, "POST /logout": logout,
	} {
		p.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if cookie, err := r.Cookie(sessionCookie); err == nil && p.sessions[cookie.Value] != "" {
				handle(w, r, p.view("CSRF", p.sessions[cookie.Value]))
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
		render(w, http.StatusServiceUnavailable, "down", p.view("Down", true))
		return
	}
	p.mux.ServeHTTP(w, r)
}

// Redesign gives the portal a design, and signs everyone out.
func (p *Portal) Redesign(d Design) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.deploy(d)
}

// deploy ends the sessions, so that a flow meets the new sign-in page at once and not days later.
func (p *Portal) deploy(d Design) {
	p.design = d
	clear(p.sessions)
}

func (p *Portal) view(key string, value any) view {
	return view{"Design": p.design, "Watched": p.watched, key: value}
}

func render(w http.ResponseWriter, status int, page string, v view) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = pages.ExecuteTemplate(w, page, v) // the visitor has gone
}

func (p *Portal) login(w http.ResponseWriter, r *http.Request) {
	if r.PostFormValue("user") != User || r.PostFormValue("password") != Password {
		render(w, http.StatusOK, "login", p.view("Wrong", r.Method == http.MethodPost))
		return
	}
	session := rand.Text()
	p.sessions[session] = rand.Text()
	http.SetCookie(w, &http.Cookie{Name: sessionCookie, Value: session, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
	next := "/"
	if p.design >= Confirmed {
		next = "/whats-new"
	}
	http.Redirect(w, r, next, http.StatusSeeOther)
}

func news(w http.ResponseWriter, _ *http.Request, v view) {
	v["NoMenu"] = true
	render(w, http.StatusOK, "news", v)
}

func logout(w http.ResponseWriter, r *http.Request, _ view) {
	http.SetCookie(w, &http.Cookie{Name: sessionCookie, Path: "/", MaxAge: -1})
	http.Redirect(w, r, "/login", http.StatusSeeOther)
}
