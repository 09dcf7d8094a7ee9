package audit

import (
	"strings"
	"unicode"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/dataset"
	"github.com/rote/rote/internal/words"
)

const maxReason = 400

// Finding is a model's doubt about a result. Path is a member of the data, or "".
type Finding struct{ Path, Reason string }

// Violation returns the flag that the finding puts on the data.
func (f Finding) Violation() flow.Violation {
	return flow.Violation{Path: f.Path, Check: flow.CheckAudit, Message: "a model's audit says “" + strings.TrimSuffix(f.Reason, ".") + "”", Warns: true}
}

// Read returns what a reply has found, or nil. The words of one that flags nothing are
// dropped: a site could have chosen them, to put at ease the person who judges a contract's flag.
func (c Case) Read(said string) (*Finding, error) {
	var reply struct {
		Flag         *bool
		Path, Reason string
	}
	fault := words.DecodeReply(said, &reply)
	found := &Finding{Reason: words.Clip(oneLine(reply.Reason), maxReason)}
	switch {
	case fault != "":
	case reply.Flag == nil:
		fault = "It did not say whether to flag the data."
	case !*reply.Flag:
		return nil, nil
	case found.Reason == "":
		fault = "It gave no reason."
	default:
		// A path goes into headers and files, so it is one of the version's own or none.
		if f, err := dataset.Find(c.Recipe.Schema(), reply.Path); err == nil {
			found.Path = f.Path
		}
		return found, nil
	}
	return nil, flow.Errorf(flow.CodeModelFailed, "the model's reply could not be used. %s", fault)
}

func oneLine(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
}
