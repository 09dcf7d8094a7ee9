package auth

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/bcrypt"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/access"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/words"
)

const (
	// SessionTerm is how long a sign-in lasts.
	SessionTerm    = 14 * 24 * time.Hour
	invitationTerm = 24 * time.Hour

	// MinPassword is in characters; bcrypt reads no more than maxPassword bytes.
	MinPassword = 10
	maxPassword = 72
	bcryptCost  = 11
)

// A name has no spaces, so that it cannot pass for "token x" or "schedule x" in a log.
var userName = regexp.MustCompile(`^[\pL\pN][\pL\pN._@+-]{0,99}$`)

func cleanName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// People lists those who can sign in.
func (a *Auth) People(ctx context.Context) ([]string, error) { return a.store.UserNames(ctx) }

// SetupLink returns a one-time link that creates the first account, or "" if there is one.
func (a *Auth) SetupLink(ctx context.Context) (string, error) {
	if people, err := a.People(ctx); err != nil || len(people) > 0 {
		return "", err
	}
	return a.invitation(ctx, a.store, true, "")
}

// Invite returns a one-time link that creates an account, or, given a name, resets that account's password.
func (a *Auth) Invite(ctx context.Context, actor access.Actor, resets string) (link string, err error) {
	if err := actor.MustAdminister(); err != nil {
		return "", err
	}
	people, err := a.People(ctx)
	if err != nil {
		return "", err
	}
	if resets = cleanName(resets); resets != "" && !slices.Contains(people, resets) {
		return "", flow.Errorf(flow.CodeNotFound, "there is no such account; %s", words.Suggest(resets, people))
	}
	err = a.store.Tx(ctx, func(tx *store.Store) error {
		if link, err = a.invitation(ctx, tx, false, resets); err != nil {
			return err
		}
		return tx.Audit(ctx, actor.Name, "user.invite", resets, "")
	})
	return link, err
}

func (a *Auth) invitation(ctx context.Context, tx *store.Store, firstUser bool, resets string) (string, error) {
	code := rand.Text()
	return a.BaseURL + "/setup?token=" + code, tx.InsertInvitation(ctx, hash(code), firstUser, resets, invitationTerm)
}

func orSpent(resets string, err error) (string, error) {
	if errors.Is(err, store.ErrNotFound) {
		err = flow.Errorf(flow.CodeForbidden, "this link has been used or has expired. Run `rote invite` for a new one.")
	}
	return resets, err
}

// Invitation returns whose password the code resets, or "" if it is for a new account.
func (a *Auth) Invitation(ctx context.Context, code string) (string, error) {
	return orSpent(a.store.Invitation(ctx, hash(code)))
}

// Join spends an invitation on an account, and returns a session of it.
func (a *Auth) Join(ctx context.Context, code, name, password string) (session string, err error) {
	switch name = cleanName(name); {
	case !userName.MatchString(name):
		return "", flow.Errorf(flow.CodeInvalidRequest, "a name is an e-mail address, or letters and digits with no spaces.")
	case utf8.RuneCountInString(password) < MinPassword || len(password) > maxPassword:
		return "", flow.Errorf(flow.CodeInvalidRequest, "a password has at least %d characters, and at most %d bytes.", MinPassword, maxPassword)
	}
	// Hashing is slow, so it is done only for a valid invitation, and not within the transaction.
	if _, err := a.Invitation(ctx, code); err != nil {
		return "", err
	}
	hashed, err := bcrypt.GenerateFromPassword([]byte(password), bcryptCost)
	if err != nil {
		return "", err
	}
	err = a.store.Tx(ctx, func(tx *store.Store) error {
		resets, err := orSpent(tx.SpendInvitation(ctx, hash(code)))
		if err != nil {
			return err
		}
		save, action := tx.InsertUser, "user.join"
		if resets != "" {
			name, save, action = resets, tx.SetPassword, "user.reset"
		}
		id, err := save(ctx, name, string(hashed))
		if errors.Is(err, store.ErrDuplicate) {
			return flow.Errorf(flow.CodeConflict, "that name is taken.")
		} else if err != nil {
			return err
		}
		if session, err = startSession(ctx, tx, id); err != nil {
			return err
		}
		return tx.Audit(ctx, name, action, name, "")
	})
	return session, err
}

// decoy makes an unknown name take as long as a wrong password.
var decoy = sync.OnceValue(func() []byte {
	hashed, _ := bcrypt.GenerateFromPassword([]byte(rand.Text()), bcryptCost) // the cost and length are valid
	return hashed
})

// SignIn returns a new session.
func (a *Auth) SignIn(ctx context.Context, name, password string) (string, error) {
	user, err := store.User{}, store.ErrNotFound
	if name = cleanName(name); userName.MatchString(name) {
		user, err = a.store.User(ctx, name)
	}
	if errors.Is(err, store.ErrNotFound) {
		user.PasswordHash = string(decoy())
	} else if err != nil {
		return "", err
	}
	if bcrypt.CompareHashAndPassword([]byte(user.PasswordHash), []byte(password)) != nil {
		return "", flow.Errorf(flow.CodeUnauthorized, "the name or password is wrong.")
	}
	return startSession(ctx, a.store, user.ID)
}

func startSession(ctx context.Context, tx *store.Store, userID int64) (string, error) {
	session := rand.Text()
	return session, tx.InsertSession(ctx, hash(session), userID, SessionTerm)
}

// Session returns the name of the session's user.
func (a *Auth) Session(ctx context.Context, session string) (string, error) {
	name, err := a.store.SessionUser(ctx, hash(session))
	if errors.Is(err, store.ErrNotFound) {
		return "", flow.Errorf(flow.CodeUnauthorized, "sign in first.")
	}
	return name, err
}

// SignOut ends a session.
func (a *Auth) SignOut(ctx context.Context, session string) error {
	return a.store.DeleteSession(ctx, hash(session))
}

// CSRF returns the value that a session's forms must carry.
func CSRF(session string) string { return hex.EncodeToString(hash("csrf " + session)) }
