package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
)

//go:embed script/probe.js
var probeScript string

// touch is one report of probe.js. What is click, input, open or hidden.
type touch struct{ what, control, value string }

// seen is what a site saw of one run, in all of its passes.
type seen struct {
	touches []touch
	stored  []record
}

// site serves one page at a time. A version is bound to its origin, so each base has its own.
type site struct {
	*httptest.Server
	done string

	mu   sync.Mutex
	page string
	// visit counts the pages, so that a late report is not taken for one of the next run.
	visit int
	seen  seen
}

func newSite(done string) *site {
	s := &site{done: done}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, s.page) })
	mux.HandleFunc("GET /probe.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
		_, _ = fmt.Fprint(w, probeScript)
	})
	mux.HandleFunc("GET /touch", s.touch)
	mux.HandleFunc("POST /", s.store)
	mux.HandleFunc("GET /done", func(w http.ResponseWriter, _ *http.Request) { message(w, done, "") })
	mux.HandleFunc("GET /record", func(w http.ResponseWriter, r *http.Request) { message(w, "One entry", r.FormValue("key")) })
	mux.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) { message(w, "Another page", "") })
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Cache-Control", "no-store")
		// Whatever a saved page still refers to, it loads nothing from elsewhere.
		w.Header().Set("Content-Security-Policy", "default-src 'self' data: 'unsafe-inline'")
		mux.ServeHTTP(w, r)
	}))
	return s
}

func message(w http.ResponseWriter, text, record string) {
	_ = pages.ExecuteTemplate(w, "message.html", struct{ Text, Record string }{text, record})
}

// show serves the page from now on, and forgets what was seen.
func (s *site) show(page string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.visit++
	probe := fmt.Sprintf(`<script src="/probe.js" data-visit="%d" data-done="%s"></script></body>`, s.visit, html.EscapeString(s.done))
	s.page, s.seen = strings.Replace(page, "</body>", probe, 1), seen{}
}

func (s *site) saw() seen {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seen
}

func (s *site) touch(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("visit") == strconv.Itoa(s.visit) {
		s.seen.touches = append(s.seen.touches, touch{r.FormValue("what"), r.FormValue("control"), r.FormValue("value")})
	}
	w.WriteHeader(http.StatusNoContent)
}

// store keeps whatever is posted, to any address.
func (s *site) store(w http.ResponseWriter, r *http.Request) {
	fields := object{}
	if r.Header.Get("Content-Type") == "application/json" {
		if err := json.NewDecoder(r.Body).Decode(&fields); err != nil {
			fields["unreadable"] = err
		}
	} else {
		_ = r.ParseForm() // what it cannot read is missing from the record
		for name, values := range r.PostForm {
			fields[name] = strings.Join(values, ",")
		}
		http.Redirect(w, r, "/done", http.StatusSeeOther)
	}
	stored := record{}
	if r.URL.Path != "/save" {
		stored["posted to"] = r.URL.Path
	}
	for name, v := range fields {
		if v == true {
			v = "on"
		}
		if v != false && v != "" && name != "csrf_token" {
			stored[name] = fmt.Sprint(v)
		}
	}
	s.seen.stored = append(s.seen.stored, stored)
}
