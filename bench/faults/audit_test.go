package main

import (
	"strings"
	"testing"

	"github.com/rote/rote/flow"
)

func TestTheAuditFindsEachFault(t *testing.T) {
	good := arrival{"a-1", "k", "/pay ref=a-1&amount=1001", true}
	lost, extra, rekeyed := good, good, good
	lost.stored, extra.body, rekeyed.key = false, good.body+"9", "other"
	confirmed, rejected := flow.Write{State: flow.WriteConfirmed}, flow.Write{State: flow.WriteRejected}
	for want, c := range map[string]struct {
		log     []arrival
		journal []flow.Write
	}{
		"":                  {[]arrival{lost, good}, []flow.Write{rejected, confirmed}},
		"had stored them":   {[]arrival{good, good}, []flow.Write{confirmed, confirmed}},
		"Unapproved":        {[]arrival{good, extra}, []flow.Write{confirmed}},
		"the journal lacks": {[]arrival{good}, []flow.Write{rejected}},
		"the site lacks":    {[]arrival{lost}, []flow.Write{confirmed}},
		"never stored":      {nil, nil},
		"keys":              {[]arrival{lost, rekeyed}, []flow.Write{rejected, confirmed}},
	} {
		found := ""
		for _, f := range audit(c.log, map[string][]flow.Write{"a-1": c.journal}, []string{"a-1"}) {
			if len(f.refs) > 0 {
				found += f.what
			}
		}
		if !strings.Contains(found, want) || want == "" && found != "" {
			t.Errorf("found %q, want %q", found, want)
		}
	}
}
