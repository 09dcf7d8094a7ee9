package app_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/rote/rote/internal/cli"
	"github.com/rote/rote/internal/testkit"
)

// typist is a person at a terminal, who answers each question once it is on the screen.
type typist struct {
	strings.Builder
	keyboard, terminal *os.File
	answer             string
}

func newTypist(t *testing.T, answer string) *typist {
	keyboard := testkit.Must(os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0))
	if err := unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0); err != nil {
		t.Fatal(err)
	}
	number := testkit.Must(unix.IoctlGetUint32(int(keyboard.Fd()), unix.TIOCGPTN))
	terminal := testkit.Must(os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0))
	t.Cleanup(func() { _, _ = keyboard.Close(), terminal.Close() })
	return &typist{keyboard: keyboard, terminal: terminal, answer: answer}
}

func (p *typist) Write(text []byte) (int, error) {
	if strings.Contains(string(text), "[y/N]") {
		testkit.Must(p.keyboard.WriteString(p.answer + "\n"))
	}
	return p.Builder.Write(text)
}

func TestDoSendsAWriteOnlyAfterAPersonSaysYes(t *testing.T) {
	t.Parallel()
	s := launch(t, t.TempDir())
	env, site := map[string]string{"ROTE_DATA_DIR": s.dir}, testkit.NewSite(t)
	site.Page("/", `<form method=post action=/pay><label>Amount <input name=amount></label><button>Pay</button></form>`)
	site.Page("/pay", "Paid")
	const goal = "1. type {{amount}} into \"Amount\"\n2. click \"Pay\"\n3. confirm \"Paid\""
	rote, do := commandLine(t, env), "do --name pay --url "+site.URL
	atTerminal := func(answer string, exit int, says string) {
		t.Helper()
		p := newTypist(t, answer)
		code := cli.Main(t.Context(), append(strings.Fields(do+" -p amount=7.50"), goal), cli.Env{In: p.terminal, Out: p, Err: p, Getenv: func(name string) string { return env[name] }})
		if screen := p.String(); code != exit || !strings.Contains(screen, says) || !strings.Contains(screen, "held: POST") || !strings.Contains(screen, `with amount="7.50"?`) {
			t.Fatalf("exit %d:\n%s", code, screen)
		}
	}

	rote(1, do+" -p amount=5 -- "+goal, "y\n", "held: POST", "rote approve pay")
	rote(1, do+" -p amount=5 --json -- "+goal, "y\n", `"code": "not_approved"`)
	atTerminal("", 1, "nothing was sent")
	if got := site.Unsafe(); len(got) > 0 {
		t.Fatalf("the site got %v before the approval", got)
	}
	atTerminal("y", 0, "confirmed")
	rote(0, do+" -p amount=9 -- "+goal, "", "confirmed")
	if got := site.Unsafe(); len(got) != 2 || got[0].Body != "amount=7.50" || got[1].Body != "amount=9" {
		t.Errorf("the site got %v", got)
	}
}
