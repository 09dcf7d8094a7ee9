package engine_test

import (
	"bytes"
	"context"
	"image"
	"image/jpeg"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

const (
	seed     = "JBSWY3DPEHPK3PXPJBSWY3DP"
	codeForm = `<form method=post action=/code><label>Code <input name=c></label><button>Verify</button></form>`
)

func loginWithCode(code string) string {
	return strings.Replace(login, "  check:", "    - type "+code+" into \"Code\"\n    - click \"Verify\"\n    - fail on \"Wrong code\"\n  check:", 1)
}

// withTOTP asks for a code after the password. Its clock stands two seconds before a code
// expires, a code takes three to arrive, and each is taken once. Restart stands for another worker.
func withTOTP(t *testing.T, form string) (p *portal, restart func()) {
	p = newPortal(t)
	p.setSecret("seed", strings.ToLower(seed[:4]+" "+seed[4:]))
	var elapsed atomic.Int64
	var used sync.Map
	now := func() time.Time { return time.Unix(1_800_000_028, elapsed.Load()) }
	restart = func() { p.engine = shared.WithTOTPClock(now, func(d time.Duration) { elapsed.Add(int64(d)) }) }
	restart()
	p.Handle("/login", p.signInThen(func(w http.ResponseWriter, _ *http.Request) { testkit.HTML(w, form) }))
	p.Handle("/code", func(w http.ResponseWriter, req *http.Request) {
		_ = req.ParseForm()
		code := strings.Join(req.PostForm["c"], "")
		if _, again := used.LoadOrStore(code, true); again || code != testkit.Must(totp.GenerateCode(seed, now().Add(3*time.Second))) {
			testkit.HTML(w, "Wrong code "+code+form)
			return
		}
		p.admit(w, req)
	})
	p.serve("/", signOut+`<p>Total: 3</p>`, "")
	return p, restart
}

func TestATOTPCodeIsFreshAndUsedOnce(t *testing.T) {
	p, restart := withTOTP(t, codeForm)
	p.learn(loginWithCode("{{totp.seed}}") + readTotal)
	restart()
	p.setSecret("seed", "otpauth://totp/Portal:clerk?issuer=Portal&secret="+seed)
	p.reads(three, 3)

	p.setSecret("seed", strings.Repeat("A", 16))
	_, err := p.tryReplay(nil)
	p.fails(flow.CodeAuthFailed, "nothing was tried", "Wrong code")(p.tryReplay(nil))
	codes := []string{seed}
	for _, req := range p.wantReceived("/code", 4) {
		codes = append(codes, req.Form().Get("c"))
	}
	p.wantUnrecorded([]any{err, p.account.saved.Refusal}, codes...)
	p.setSecret("seed", "123456")
	p.fails(flow.CodeSecretUnavailable, "not a TOTP seed")(p.tryReplay(nil))
}

func TestACodeSplitOverSixBoxes(t *testing.T) {
	box := `<input name=c maxlength=1 inputmode=numeric style="width:40px;font-size:40px" oninput="this.nextElementSibling?.focus()">`
	p, _ := withTOTP(t, `<form method=post action=/code><label for=first>Code</label><div style="position:fixed;left:600px;top:300px">`+
		strings.Replace(strings.Repeat(box, 6), "<input", "<input id=first", 1)+`</div><button>Verify</button></form>`)
	p.learn(loginWithCode("{{totp.seed}}") + readTotal)
	p.wantReceived("/code", 2)
	// The fifth picture is of the boxes, once they are filled.
	wantPaintedOver(t, p.pictures[4], image.Pt(622, 325), image.Pt(860, 325))
}

func wantPaintedOver(t *testing.T, picture []byte, points ...image.Point) {
	t.Helper()
	shot := testkit.Must(jpeg.Decode(bytes.NewReader(picture)))
	for _, at := range points {
		for x := at.X - 8; x < at.X+8; x++ {
			if red, _, _, _ := shot.At(x, at.Y).RGBA(); red>>8 < 45 || red>>8 > 75 {
				t.Fatalf("the picture is not painted over at %d,%d", x, at.Y)
			}
		}
	}
}

func TestAPersonIsAskedForACodeOnce(t *testing.T) {
	p := newPortal(t)
	var asked []flow.Question
	code := "904 117"
	p.askCode = func(_ context.Context, q flow.Question, _ []byte) (string, error) {
		asked = append(asked, q)
		return code, nil
	}
	var trusts atomic.Bool
	p.Handle("/login", p.signInThen(func(w http.ResponseWriter, req *http.Request) {
		if _, err := req.Cookie("device"); err == nil && trusts.Load() {
			p.admit(w, req)
			return
		}
		testkit.HTML(w, codeForm)
	}))
	p.Handle("/code", func(w http.ResponseWriter, req *http.Request) {
		if req.PostFormValue("c") != "904 117" {
			testkit.HTML(w, "Wrong code "+req.PostFormValue("c"))
			return
		}
		http.SetCookie(w, &http.Cookie{Name: "device", Value: "known"})
		p.admit(w, req)
	})
	p.rotates.Store(true)
	p.serve("/", signOut+`<p>Total: 3</p>`, "")
	p.learn(loginWithCode("{{ask.sms}}") + readTotal)
	p.reads(three, 1)

	// The site remembers the browser, and skips the code.
	trusts.Store(true)
	p.sessions.Clear()
	p.reads(three, 2)
	if len(asked) != 1 || asked[0].Kind != flow.QuestionCode || asked[0].Code != "sms" {
		t.Fatalf("it asked %+v", asked)
	}

	// A slip of the finger does not stop the account.
	trusts.Store(false)
	p.sessions.Clear()
	code = "904 118"
	_, err := p.tryReplay(nil)
	p.wantUnrecorded([]any{err, asked}, "904 11")
	code = "904 117"
	p.reads(three, 4)
}

func TestNoPartOfASecretIsRecordedWhenTypingFails(t *testing.T) {
	p := newPortal(t)
	// The first page shows the cookie and the password, which a run with a saved session has never typed.
	p.Handle("/", func(w http.ResponseWriter, req *http.Request) {
		if cookie, err := req.Cookie("sid"); err == nil && p.signedIn(w, req) {
			testkit.HTML(w, signOut+`<p>Total: `+cookie.Value+" "+strings.ReplaceAll(password, "&", "&amp;")+`</p><a href="/in/`+cookie.Value+`?k=`+token+`">Next</a>`)
		}
	})
	learned := p.learn(login + readTotal)
	p.reads(`{"n":"•••• {{secret.password}}"}`, 2)

	p.sessions.Clear()
	p.Page("/login", `<form method=post><label>Username <input name=u></label><label>Password <input name=p oninput="value = value.slice(0, 10)"
		style="position:fixed;left:600px;top:300px;font-size:40px"></label></form>`)
	_, typing := p.tryReplay(nil)
	if flow.CodeOf(typing) != flow.CodeDrift {
		t.Fatalf("got %v", typing)
	}
	wantPaintedOver(t, p.pictures[len(p.pictures)-1], image.Pt(620, 325), image.Pt(700, 325))

	p.Page("/login", `<a href="/go?token=`+token+`">Sign in at https://portal.example/go?token=`+token+`</a>`+
		strings.Replace(loginForm, "<label>Username", "<label>https://portal.example/"+token, 1))
	_, link := p.tryReplay(nil)
	p.wantUnrecorded([]any{learned.Data, typing, link}, token[:20], "wör", `p\u0026ss`, user)
	p.wantPasswords(2)
}
