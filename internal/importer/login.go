package importer

import (
	"regexp"
	"slices"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

type login struct {
	url, check string
	steps      []*line
}

var (
	signInButton = regexp.MustCompile(`(?i)^\W*((sign|log).?(in|on)|anmelden|einloggen|se connecter|connexion|iniciar sesión|accedi|entrar|inloggen)\b`)
	signInPage   = regexp.MustCompile(`(?i)(sign|log)[-_]?(in|on)\b|\b(sso|authorize)\b`)
	signOut      = regexp.MustCompile(`(?i)^((sign|log).?(out|off)|abmelden)$`)
	makesAccount = regexp.MustCompile(`(?i)regist|sign.?up|reset|create|change|new.?pass|confirm.?pass|repeat`)
	tenantField  = regexp.MustCompile(`(?i)company|tenant|organi[sz]ation|domain|workspace|account|client|customer`)
	keepsSession = regexp.MustCompile(`(?i)remember|keep me|stay |show|trust`)
)

// maxLoginSteps is more than any sign-in has before its password.
const maxLoginSteps = 12

func submits(l *line) bool {
	return l.Verb == recipe.Press && l.Value == "Enter" || l.Verb == recipe.Click && !keepsSession.MatchString(l.from.control.words())
}

// splitLogin moves the sign-in under `login:`. What is there is really sent while learning, so a
// form that merely has a password, such as a new user's or a payment's, must never be taken for one.
func (d *draft) splitLogin() {
	steps := taken(d.steps)
	at := slices.IndexFunc(steps, func(l *line) bool { return l.Value == placeholder })
	if at < 0 {
		return
	}
	password := steps[at]
	end := submitAfter(steps, at)
	if end < 0 || at > maxLoginSteps || !signsIn(steps[:end+1], password) {
		password.note(flow.NoteCheck, "it types a secret. If that signs in, move the steps up to its button under `login:`, and give a `check:`.")
		return
	}
	var code *line
	if next := end + 1; next < len(steps) && steps[next].Value == placeholder && codeField.MatchString(clues(steps[next].from)) && submitAfter(steps, next) > 0 {
		code, end = steps[next], submitAfter(steps, next)
	}
	last, rest := steps[end], steps[end+1:]
	check := checkOf(rest)
	if check == "" {
		password.note(flow.NoteCheck, "it signs in, but nothing after it has a text to know that by. Move the steps up to its button under `login:`, and give a `check:`.")
		return
	}
	last.note(flow.NoteCheck, "the sign-in ends here. Its `check` is a guess: make it a text that only a signed-in user sees.")
	if code != nil {
		code.Value = recipe.Ref(recipe.AskPrefix + "code")
		code.note(flow.NoteCheck, "each sign-in will ask a person for this code. With its seed as a secret, write {{totp.NAME}}.")
	}
	for _, l := range steps[:end] {
		if l.Verb == recipe.Type && !l.from.secret && userField.MatchString(clues(l.from)) {
			l.from.secret, l.Value = true, placeholder
		}
	}
	cut := slices.Index(d.steps, last) + 1
	d.login, d.steps = &login{url: d.url, check: check, steps: d.steps[:cut]}, d.steps[cut:]
	if first := rest[0]; first.Verb == recipe.Open && len(rest) > 1 {
		d.url, first.Step = string(first.Value), recipe.Step{}
	} else if first.page != "" && first.page != password.page {
		d.url = first.page
	} else if signInPage.MatchString(d.url) {
		d.url = recipe.OriginOf(d.url) + "/"
		last.note(flow.NoteCheck, "the recording does not say which page follows. Set `url:` to it.")
	}
}

func submitAfter(steps []*line, at int) int {
	if i := slices.IndexFunc(steps[at:min(len(steps), at+5)], submits); i >= 0 {
		return at + i
	}
	return -1
}

// signsIn reports whether the steps do nothing but identify a user, to a page or button that says it signs in.
func signsIn(steps []*line, password *line) bool {
	button := steps[len(steps)-1].from.control.words()
	if text := clues(password.from); secretField.MatchString(text) && !signInButton.MatchString(button) || makesAccount.MatchString(text+" "+button) {
		return false
	}
	for _, l := range steps {
		text := clues(l.from)
		if l != password && l.Enters() && (l.Verb == recipe.Upload || l.from.secret || !userField.MatchString(text) && !tenantField.MatchString(text)) {
			return false
		}
	}
	return signInButton.MatchString(button) || signInPage.MatchString(password.page) && !makesAccount.MatchString(password.page) && !writeWord.MatchString(button)
}

// checkOf returns a text that the recording saw right after signing in, or else the way to sign out.
func checkOf(steps []*line) string {
	for _, l := range steps {
		if name := l.from.control.words(); l.Verb == recipe.Click && signOut.MatchString(name) {
			return string(recipe.Literal(name))
		}
	}
	for _, l := range steps {
		if l.Verb == recipe.WaitFor && l.Target == nil && l.Mode == "" {
			return string(l.Value)
		} else if l.Target != nil && l.Target.Name != "" && l.Mode != recipe.Gone {
			return string(l.Target.Name)
		}
	}
	return ""
}
