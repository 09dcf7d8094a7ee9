package web

import (
	"cmp"
	"net/http"
	"strings"
	"unicode"

	"github.com/rote/rote/internal/auth"
)

func (s *server) loginPage(w http.ResponseWriter, r *http.Request) error {
	return s.showLogin(w, r, nil)
}

func (s *server) showLogin(w http.ResponseWriter, r *http.Request, refusal error) error {
	people, err := s.auth.People(r.Context())
	if err != nil {
		return err
	}
	failure := s.public(r, refusal)
	return render(w, r, failure, loginPage(r.FormValue("next"), r.PostFormValue("name"), len(people) == 0, failure))
}

func (s *server) login(w http.ResponseWriter, r *http.Request) error {
	session, err := s.auth.SignIn(r.Context(), r.PostFormValue("name"), r.PostFormValue("password"))
	if err != nil {
		return s.showLogin(w, r, err)
	}
	s.setSession(w, session, int(auth.SessionTerm.Seconds()))
	// Browsers read "//host", "/\host" and "/<tab>/host" as other sites.
	next := r.PostFormValue("next")
	if !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(next, `\`) || strings.ContainsFunc(next, unicode.IsControl) {
		next = "/"
	}
	return redirect(w, r, next)
}

func (s *server) setupPage(w http.ResponseWriter, r *http.Request) error {
	return s.showSetup(w, r, nil)
}

func (s *server) showSetup(w http.ResponseWriter, r *http.Request, refusal error) error {
	resets, err := s.auth.Invitation(r.Context(), r.FormValue("token"))
	if err != nil {
		return err
	}
	failure := s.public(r, refusal)
	return render(w, r, failure, setupPage(r.FormValue("token"), cmp.Or(resets, r.PostFormValue("name")), resets != "", failure))
}

func (s *server) setup(w http.ResponseWriter, r *http.Request) error {
	session, err := s.auth.Join(r.Context(), r.FormValue("token"), r.PostFormValue("name"), r.PostFormValue("password"))
	if err != nil {
		return s.showSetup(w, r, err)
	}
	s.setSession(w, session, int(auth.SessionTerm.Seconds()))
	return redirect(w, r, "/")
}

func (s *server) logout(w http.ResponseWriter, r *http.Request) error {
	if err := s.auth.SignOut(r.Context(), sessionOf(r)); err != nil {
		return err
	}
	s.setSession(w, "", -1)
	return redirect(w, r, "/login")
}

func (s *server) setSession(w http.ResponseWriter, session string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: sessionCookie, Value: session, Path: "/", MaxAge: maxAge,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(s.auth.BaseURL, "https:"),
	})
}
