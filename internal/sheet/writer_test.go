package sheet

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestWriterKeepsTextFromBecomingAFormula(t *testing.T) {
	var out strings.Builder
	w := NewWriter(&out)
	must(t, w.Write([]string{"=1+1", "+49", "-2+3", "@a", "\tx", "\rx", " =1"}), w.Write([]string{"-5.20", "", "Müller, \"A\""}), w.Flush())
	want := "\ufeff'=1+1,'+49,'-2+3,'@a,'\tx,\"'\r\nx\",' =1\r\n-5.20,,\"Müller, \"\"A\"\"\"\r\n"
	if out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestWriterReportsFailure(t *testing.T) {
	r, w := io.Pipe()
	must(t, r.Close())
	if err := NewWriter(w).Flush(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
